/* One driver's part in a comparison, in the worker. */
#ifndef CLR_REPLAY_WORKER_COMPARE_COMPARE_JOB_H
#define CLR_REPLAY_WORKER_COMPARE_COMPARE_JOB_H

#include "replay/engine/device.h"
#include "trace/reader.h"

int clr_compare_job(struct clr_device *device, struct clr_reader *reader,
                    const struct clr_job_message *job, struct clr_report_message *report,
                    struct clr_error *err);

#endif
