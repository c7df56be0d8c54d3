/* A stretch of a sweep's positions, in the worker. */
#ifndef CLR_REPLAY_WORKER_SWEEP_SWEEP_JOB_H
#define CLR_REPLAY_WORKER_SWEEP_SWEEP_JOB_H

#include "graph/resolve/ops.h"
#include "replay/engine/device.h"

int clr_sweep_job(struct clr_device *device, struct clr_ops *ops, const struct clr_job_message *job,
                  struct clr_error *err);

#endif
