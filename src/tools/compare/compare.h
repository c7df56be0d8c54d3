/* Compares traces on two drivers, or on one against their recordings.
 *
 * Both drivers first replay at full speed. Only if their outputs differ do they run in lockstep,
 * and then some more times, to tell a race from a driver's fault: see repeats.h. */
#ifndef CLR_TOOLS_COMPARE_COMPARE_H
#define CLR_TOOLS_COMPARE_COMPARE_H

#include "report/tool_result.h"
#include "tools/compare/comparison.h"

#include <clreplay/triage.h>

/* A fault of the trace or of a driver is a verdict. Clear the verdict even after a failure. */
int clr_compare_trace(struct clr_comparison *comparison, const char *trace,
                      struct clr_verdict *verdict, struct clr_error *err);

/* Does that for each of the options' traces, and writes their reports. */
int clr_compare(struct clr_comparison *comparison, const struct clr_compare_options *options,
                struct clr_tool_result *result, struct clr_error *err);

#endif
