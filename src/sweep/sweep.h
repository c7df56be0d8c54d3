/* A sweep, from the supervisor's side: it owns the result file and outlives its workers. */
#ifndef CLR_SWEEP_SWEEP_H
#define CLR_SWEEP_SWEEP_H

#include "replay/supervisor.h"

#define CLR_STATUS_OK "ok"

enum clr_executor_choice { CLR_EXECUTOR_AUTO, CLR_EXECUTOR_PLAIN, CLR_EXECUTOR_BATCHED };

struct clr_sweep_totals {
    uint64_t points, failed, launches, set_arg_calls;
    bool batched;
};

/* Takes the job's trace, sets, varies, measures, executor and open_loop. A failed point is a row;
 * after a failure of the sweep, the file at `path` is as it was. */
int clr_sweep(struct clr_supervisor *supervisor, const struct clr_job_message *job,
              const char *path, struct clr_sweep_totals *totals, struct clr_error *err);

#endif
