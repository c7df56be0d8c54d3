/* Tells the user what a reduced trace still holds of the program. */
#ifndef CLR_TOOLS_REDUCE_REMAINING_DATA_H
#define CLR_TOOLS_REDUCE_REMAINING_DATA_H

#include "tools/reduce/editable_trace.h"

/* Adds a line for each upload that is not all zeros, and for each program. */
void clr_list_remaining_data(const struct clr_editable *editable, GPtrArray *remains);

#endif
