/* Runs a sweep's points on its devices, each with a supervisor and a thread of its own. */
#ifndef CLR_SWEEP_RUNNER_H
#define CLR_SWEEP_RUNNER_H

#include "sweep/dispatch.h"

int clr_run_on_devices(struct clr_dispatch *dispatch, struct clr_error *err);

#endif
