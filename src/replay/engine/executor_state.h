/* What executor.c and executor_memory.c share. */
#ifndef CLR_REPLAY_ENGINE_EXECUTOR_STATE_H
#define CLR_REPLAY_ENGINE_EXECUTOR_STATE_H

#include "replay/engine/kernels.h"
#include "replay/engine/queues.h"
#include "replay/engine/staging.h"

struct clr_executor {
    struct clr_device *device;
    struct clr_reader *reader;
    struct clr_queues queues;
    struct clr_allocations allocations;
    struct clr_kernels kernels;
    struct clr_staging staging;
    struct clr_object_table *storages, *outputs, *events;
    unsigned char filler;
    bool careful, has_filled;
    GPtrArray *waits; /* These are the events for the command that is being enqueued. */
};

/* What the executor has for one output. */
struct clr_delivery {
    GBytes *bytes;
    cl_event event; /* It is NULL unless a read is under way. */
    bool is_of_unused_memory;
};

#endif
