/* Runs a sweep's points on its devices, each with a session and a thread of its own. */
#ifndef CLR_TOOLS_SWEEP_RUNNER_H
#define CLR_TOOLS_SWEEP_RUNNER_H

#include "tools/sweep/dispatch.h"

int clr_run_on_devices(struct clr_dispatch *dispatch, struct clr_error *err);

#endif
