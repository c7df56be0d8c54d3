/* One part of a check, in the worker. */
#ifndef CLR_REPLAY_WORKER_CHECK_CHECK_JOB_H
#define CLR_REPLAY_WORKER_CHECK_CHECK_JOB_H

#include "replay/engine/device.h"
#include "trace/reader.h"

int clr_check_job(struct clr_device *device, struct clr_reader *reader,
                  const struct clr_job_message *job, struct clr_error *err);

#endif
