/* The status of a run that has reached its end, and what the user is told about it. */
#ifndef CLR_REPLAY_WORKER_RUN_CONCLUSION_H
#define CLR_REPLAY_WORKER_RUN_CONCLUSION_H

#include "graph/resolve/resolver.h"
#include "replay/worker/calls.h"
#include "replay/worker/run/checker.h"
#include "verify/printed_lines.h"

/* Sets the status, the count of unchecked outputs, and the reason if the run is inconclusive.
 * `calls` is zeroed unless they were replayed. */
void clr_conclude_run(const struct clr_checker *checker, const struct clr_summary *summary,
                      const struct clr_calls_job *calls, bool is_profiled,
                      enum clr_printed_outcome printed, struct clr_report_message *report);

#endif
