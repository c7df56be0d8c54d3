/* Makes a trace as small as it can, while it fails in the same way. */
#ifndef CLR_TOOLS_REDUCE_REDUCE_H
#define CLR_TOOLS_REDUCE_REDUCE_H

#include "tools/compare/compare.h"

/* The comparison must not have been used yet. */
int clr_reduce(struct clr_comparison *comparison, const char *trace,
               const struct clr_reduce_options *options, struct clr_tool_result *result,
               struct clr_error *err);

#endif
