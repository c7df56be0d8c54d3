/* What all clEnqueue hooks share: the queue's order, the wait list, the event and blocking. */
#ifndef CLR_RECORD_LAYER_ENQUEUE_H
#define CLR_RECORD_LAYER_ENQUEUE_H

#include "record/layer/objects.h"

#include <pthread.h>

struct queue {
    struct object object;
    /* Held from a command's record until the driver has it, so that record order is enqueue order.
     * Taken before the journal's lock. Recursive: a driver may run a callback meanwhile. */
    pthread_mutex_t order;
    bool in_order;
};

struct event {
    struct object object;
    bool open;      /* a user event that has not been set */
    bool wait_seen; /* the trace has a wait for it */
};

/* The memory that a command works on. */
struct use {
    struct memory *from, *to;
    const struct kernel *kernel;
    bool ends_map;
};

struct enqueue {
    cl_command_queue handle;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event; /* to pass to the driver */
    /* The hook passes CL_FALSE and enqueue_end waits, outside the queue's lock: another thread may
     * need the queue to let this command finish. */
    bool blocking;

    struct use use;   /* the hook fills it in before the record */
    struct use *uses; /* in its place, for the commands of a command buffer */
    size_t use_count;
    uint64_t after;                      /* an event id to record in place of the wait list */
    bool watched, holds_uses, uses_fine; /* see uses.h */
    bool skipped;                        /* outside the window */
    cl_event own_event;
    struct event *program_event;
    struct queue *queue;
    struct clr_ticket ticket;
};

#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define PASS_WAITS(call) (call).wait_count, (call).waits, (call).event

#define ENQUEUE(queue_, wait_count_, waits_, event_) \
    { \
        .handle = (queue_), .wait_count = (wait_count_), .waits = (waits_), .event = (event_) \
    }

/* Has the driver make an event, whether or not the program asked for one. */
void enqueue_need_event(struct enqueue *call);

/* Commits the command. enqueue_begin is the other two in one; the journal is locked in between. */
void enqueue_begin(struct enqueue *call, struct clr_record *record, const struct clr_rows *data);
void enqueue_lock(struct enqueue *call);
void enqueue_commit(struct enqueue *call, struct clr_record *record, const struct clr_rows *data);

/* For a command that only orders others. */
void enqueue_begin_marker(struct enqueue *call, bool barrier);
/* Lets go of the queue early, before a call that may block. */
void enqueue_unlock(struct enqueue *call);

/* Takes the driver's status, and returns the one for the program. */
cl_int enqueue_end(struct enqueue *call, cl_int status);

#endif
