/* The way back from an op's parts to those of a record. */
#ifndef CLR_GRAPH_WRITE_PARTS_TO_RECORDS_H
#define CLR_GRAPH_WRITE_PARTS_TO_RECORDS_H

#include "graph/objects.h"

/* Its bytes point into the value. */
struct clr_arg clr_arg_of(const struct clr_value *value, size_t index);

#endif
