/* Runs a sweep's points on its devices, each with a supervisor and a thread of its own. */
#ifndef CLR_TOOLS_SWEEP_RUNNER_H
#define CLR_TOOLS_SWEEP_RUNNER_H

#include "tools/sweep/dispatch.h"

struct clr_runners;

/* Chooses the devices. */
struct clr_runners *clr_runners_new(struct clr_dispatch *dispatch, struct clr_error *err);
void clr_runners_free(struct clr_runners *runners);

/* The title of each one's device. */
struct clr_texts clr_runners_devices(const struct clr_runners *runners);

int clr_runners_run(struct clr_runners *runners, struct clr_error *err);

#endif
