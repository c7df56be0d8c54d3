/* A clEnqueue call under way, as its hook describes it. */
#ifndef CLR_RECORD_LAYER_STATE_COMMAND_H
#define CLR_RECORD_LAYER_STATE_COMMAND_H

#include "record/layer/state/kernels.h"
#include "record/layer/state/memory.h"

/* The memory that a command works on. */
struct use {
    struct memory *from, *to;
    const struct kernel *kernel;
    bool ends_map;
    bool covers_all; /* it writes each byte of `to` */
};

struct enqueue {
    cl_command_queue handle;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event; /* where the driver puts the event: the program's place, `own_event` or NULL */
    /* A blocking call is made with no lock held: another thread may need the queue to let this
     * command finish. */
    bool blocking;

    struct use use;   /* the hook fills this in before the record */
    struct use *uses; /* a command buffer gives one for each of its commands instead */
    size_t use_count;
    uint64_t after; /* an event id to record in place of the wait list */

    /* watch_begin sets these. */
    bool watched, holds_watch_lock, has_launch, uses_fine_grained;
    /* Whether a launch may follow stored pointers, and has announced it with clSetKernelExecInfo.
     */
    bool follows_pointers, declares_pointers;
    bool skipped; /* the command is outside the window, and gets no record */

    struct clr_stored_payload upload; /* the bytes of a write or an unmap, once they are stored */
    cl_event own_event;
    struct event *program_event;
    struct queue *queue; /* NULL unless its lock is held */
    struct clr_spool_entry *entry;
};

/* These three declare the last parameters of a hook, describe its call, and pass them on. */
#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define ENQUEUE(queue) \
    { \
        .handle = (queue), .wait_count = wait_count, .waits = waits, .event = event \
    }
#define PASS_WAITS(call) (call).wait_count, (call).waits, (call).event

/* Has the driver make an event, whether or not the program asked for one. */
static inline void enqueue_need_event(struct enqueue *call)
{
    if (!call->event)
        call->event = &call->own_event;
}

#endif
