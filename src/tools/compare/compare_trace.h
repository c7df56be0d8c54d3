/* Compares one trace on two drivers, or on one against its recording.
 *
 * Both drivers first replay at full speed. Only if their outputs differ do they run in lockstep,
 * and then some more times, to tell a race from a driver's fault: see repeats.h. */
#ifndef CLR_TOOLS_COMPARE_COMPARE_TRACE_H
#define CLR_TOOLS_COMPARE_COMPARE_TRACE_H

#include "tools/compare/comparison.h"

/* A fault of the trace or of a driver is a verdict. Clear the verdict even after a failure. */
int clr_compare_trace(struct clr_comparison *comparison, const char *trace,
                      struct clr_verdict *verdict, struct clr_error *err);

#endif
