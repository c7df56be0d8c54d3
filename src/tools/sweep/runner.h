/* Runs a sweep's points on its devices, each with a session and a thread of its own. */
#ifndef CLR_TOOLS_SWEEP_RUNNER_H
#define CLR_TOOLS_SWEEP_RUNNER_H

#include "tools/sweep/dispatch.h"

int clr_run_on_devices(struct clr_dispatch *dispatch, struct clr_error *err);

/* These are its steps, for a dispatcher that gets more points later: the workers stay prepared
 * between runs. Opening gives NULL on failure, and closing takes NULL. */
struct clr_runners *clr_runners_open(struct clr_dispatch *dispatch, struct clr_error *err);
int clr_runners_run(struct clr_runners *all, struct clr_error *err);
void clr_runners_close(struct clr_runners *all);

#endif
