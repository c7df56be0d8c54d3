/* In the worker: replays up to the job's `first` launch, and writes to its `output` a trace of the
 * launches up to `last`, which it does not run. That starts with the memory that they use as it is
 * then, and ends with a read of all that they may write. It expects nothing of any read. */
#ifndef CLR_REPLAY_WORKER_DERIVE_CUT_JOB_H
#define CLR_REPLAY_WORKER_DERIVE_CUT_JOB_H

#include "replay/engine/device.h"
#include "trace/reader.h"

int clr_cut_job(struct clr_device *device, struct clr_reader *reader,
                const struct clr_job_message *job, struct clr_error *err);

#endif
