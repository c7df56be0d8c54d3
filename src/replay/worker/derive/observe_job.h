/* In the worker: replays a trace, and writes it to the job's `output` with this device's results as
 * the expected ones. Its reads keep the order in which they ran. */
#ifndef CLR_REPLAY_WORKER_DERIVE_OBSERVE_JOB_H
#define CLR_REPLAY_WORKER_DERIVE_OBSERVE_JOB_H

#include "replay/engine/device.h"
#include "trace/reader.h"

/* The job's `part`. */
enum clr_observe_part {
    CLR_OBSERVE_READS,
    /* It adds a read, at the end, of the memory that kernels may have written. */
    CLR_OBSERVE_WRITTEN,
    /* New memory starts as CLR_POISON. */
    CLR_OBSERVE_DIRTY,
    /* It replays several more times, and fails or dies if a kernel goes out of bounds. */
    CLR_OBSERVE_BOUNDS,
};

int clr_observe_job(struct clr_device *device, struct clr_reader *reader,
                    const struct clr_job_message *job, struct clr_error *err);

#endif
