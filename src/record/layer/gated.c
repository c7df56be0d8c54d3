#include "record/layer/gated.h"

#include "record/layer/await.h"
#include "record/layer/digest.h"

#include <utlist.h>

struct gated_write {
    uint64_t id;
    cl_event event;
    struct clr_rows rows;
    uint64_t digest;
    struct gated_write *prev, *next;
};

/* Taken after a queue's lock and before the journal's. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct gated_write *writes;
static _Atomic size_t open_events;

void gated_event_opened(void)
{
    open_events++;
}

bool gated_possible(void)
{
    return open_events > 0;
}

void gated_add(const struct enqueue *call, uint64_t id, const struct clr_rows *rows)
{
    struct gated_write *write = layer_allocate(sizeof *write);

    *write = (struct gated_write){id, *call->event, *rows, digest_of(rows).low64, NULL, NULL};
    next.clRetainEvent(write->event);
    pthread_mutex_lock(&lock);
    DL_APPEND(writes, write);
    pthread_mutex_unlock(&lock);
}

/* Returns false once the write has started: its memory may be gone by now. */
static bool capture_again(struct gated_write *write)
{
    uint64_t digest;

    if (event_status(write->event) <= CL_RUNNING)
        return false;
    digest = digest_of(&write->rows).low64;
    if (digest != write->digest)
        journal_note(RECORD(REWRITE, rewrite, .write = write->id), &write->rows);
    write->digest = digest;
    return true;
}

void gated_event_closing(void)
{
    bool last = --open_events == 0;
    struct gated_write *write;
    struct gated_write *following;

    pthread_mutex_lock(&lock);
    DL_FOREACH_SAFE (writes, write, following) {
        if (capture_again(write) && !last)
            continue;
        DL_DELETE(writes, write);
        next.clReleaseEvent(write->event);
        free(write);
    }
    pthread_mutex_unlock(&lock);
}
