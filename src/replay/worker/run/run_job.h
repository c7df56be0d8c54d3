/* One replay of a trace, in the worker: streams it through the patches to the device. */
#ifndef CLR_REPLAY_WORKER_RUN_RUN_JOB_H
#define CLR_REPLAY_WORKER_RUN_RUN_JOB_H

#include "graph/resolve/resolver.h"
#include "replay/engine/device.h"

/* Fills in the report's status and counts as far as it gets. They may point into `summary`. */
int clr_run_job(struct clr_device *device, struct clr_reader *reader,
                const struct clr_job_message *job, struct clr_summary *summary,
                struct clr_report_message *report, struct clr_error *err);

#endif
