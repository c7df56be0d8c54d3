/* Picks the OpenCL call for a transfer. */
#ifndef CLR_REPLAY_ENGINE_TRANSFERS_H
#define CLR_REPLAY_ENGINE_TRANSFERS_H

#include "replay/engine/memory.h"

/* Where a command goes, and what it waits for. */
struct clr_enqueue_args {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
};

/* Enqueues a WRITE, READ, COPY or FILL whose memory has its handles. `host` holds tight rows. */
cl_int clr_enqueue_transfer(struct clr_object_table *storages, const struct clr_op *op, void *host,
                            const struct clr_enqueue_args *order);

#endif
