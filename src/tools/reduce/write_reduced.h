/* Writes a editable as the trace that the user gets. */
#ifndef CLR_TOOLS_REDUCE_WRITE_REDUCED_H
#define CLR_TOOLS_REDUCE_WRITE_REDUCED_H

#include "tools/reduce/result_check.h"

/* Each read keeps only the part for which the right driver still gives what it gave at first, and
 * expects that. If no driver is right, it expects nothing of any kernel. */
int clr_write_reduced(const struct clr_result_check *check, const struct clr_editable *editable,
                      const struct clr_readback *readback, const char *path, struct clr_error *err);

#endif
