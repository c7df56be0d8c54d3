/* The list of known failures: on each line a trace, then maybe some of its kernels. */
#ifndef CLR_TOOLS_COMPARE_KNOWN_FAILURES_H
#define CLR_TOOLS_COMPARE_KNOWN_FAILURES_H

#include "report/verdict.h"

/* An array to unref; NULL on failure. */
GPtrArray *clr_read_known_failures(const char *path, struct clr_error *err);

/* Whether the list has the trace with no kernels, or with each that is at fault. */
bool clr_is_known_failure(const GPtrArray *known, const struct clr_verdict *verdict);

#endif
