/* Puts guards around the buffers of a plan, and runs its prologue between them. */
#ifndef CLR_REPLAY_WORKER_SWEEP_PROLOGUE_H
#define CLR_REPLAY_WORKER_SWEEP_PROLOGUE_H

#include "replay/worker/sweep/common_work.h"
#include "replay/worker/sweep/prepared_plan.h"

/* Runs the prologue, and sets the plan's `guards`, `input_digest` and `runs_twice`. If the
 * prologue stores out of bounds, that is the error, and *out_of_bounds is set unless the worker
 * must end.
 */
int clr_run_prologue(struct clr_prepared_plan *prepared, struct clr_common_work *common,
                     bool *out_of_bounds, struct clr_error *err);

/* For ops that run without guards: keeps a store just out of bounds from the worker's own memory.
 */
void clr_pad_written_buffers(struct clr_executor *executor, const GPtrArray *ops);

#endif
