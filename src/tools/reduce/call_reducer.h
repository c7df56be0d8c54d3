/* Reduces a trace whose failure shows only in the replay of the program's own calls. */
#ifndef CLR_TOOLS_REDUCE_CALL_REDUCER_H
#define CLR_TOOLS_REDUCE_CALL_REDUCER_H

#include "report/reduction_report.h"
#include "tools/reduce/calls/call_trace.h"
#include "tools/reduce/reducer.h"

/* A failure of calls is often a race, so a trace that has shown it gets so many chances to again.
 */
enum { CLR_CHANCES = 4 };

/* Tries a scrubbed copy of such a trace, and gives up the reduction if that never fails. */
bool clr_confirm_calls(struct clr_reducer *reducer, const char *trace);

/* Drops steps of the trace, which must do what the best trace does, and then tries to do without
 * each feature. It says which of those matter. */
void clr_drop_calls(struct clr_reducer *reducer, struct clr_call_trace *trace,
                    enum clr_relevance relevance[CLR_FEATURES]);

/* Returns the GBytes that the side's driver gives for each output that the trace checks, by the
 * output's id. NULL on failure. */
GHashTable *clr_fetch_results(struct clr_comparison *side, const char *trace,
                              struct clr_error *err);

/* Returns a copy of a trace from another driver that expects those outputs, or NULL. The workspace
 * is on the side's device. */
char *clr_refresh_outputs(struct clr_workspace *workspace, struct clr_comparison *side,
                          const char *path, struct clr_error *err);

/* Starts from the best trace, which must be the whole one and fail. It fills in the features'
 * relevance, and whether there is a reference. */
void clr_reduce_calls(struct clr_reducer *reducer, struct clr_reduction *reduction);

#endif
