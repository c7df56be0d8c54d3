/* The list of known failures: on each line a trace, then maybe some of its kernels. */
#ifndef CLR_TOOLS_COMPARE_KNOWN_H
#define CLR_TOOLS_COMPARE_KNOWN_H

#include "report/verdict.h"

/* An array to unref; NULL on failure. */
GPtrArray *clr_known_read(const char *path, struct clr_error *err);

/* Whether the list has the trace with no kernels, or with each that is at fault. */
bool clr_is_known(const GPtrArray *known, const struct clr_verdict *verdict);

#endif
