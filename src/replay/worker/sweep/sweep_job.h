/* A stretch of a sweep's positions, in the worker. */
#ifndef CLR_REPLAY_WORKER_SWEEP_SWEEP_JOB_H
#define CLR_REPLAY_WORKER_SWEEP_SWEEP_JOB_H

#include "replay/engine/device.h"
#include "trace/reader.h"

int clr_sweep_job(struct clr_device *device, struct clr_reader *reader,
                  const struct clr_job_message *job, struct clr_error *err);

#endif
