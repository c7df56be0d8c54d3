#include "record/layer/watch/held_writes.h"

#include "record/layer/state/hash.h"

#include <utlist.h>

struct held_write {
    uint64_t id;
    cl_event event;
    struct clr_rows rows;
    uint64_t hash;
    struct held_write *prev, *next;
};

/* This lock guards the list. It is taken after a queue's lock and before the recorder's. */
static struct lock lock = {UNLOCKED};
static struct held_write *writes;

void held_write_add(const struct enqueue *call, uint64_t id, const struct clr_rows *rows)
{
    struct held_write *write = layer_allocate(sizeof *write);

    *write = (struct held_write){
        .id = id, .event = *call->event, .rows = *rows, .hash = hash_rows(rows).low64};
    next.clRetainEvent(write->event);
    lock_take(&lock);
    DL_APPEND(writes, write);
    lock_release(&lock);
}

/* Returns false once the write has started: its memory may be gone by now. */
static bool record_if_changed(struct held_write *write)
{
    uint64_t hash;

    if (event_status(write->event) <= CL_RUNNING)
        return false;
    hash = hash_rows(&write->rows).low64;
    if (hash != write->hash)
        record_now(RECORD(REWRITE, rewrite, .write = write->id), &write->rows);
    write->hash = hash;
    return true;
}

void held_writes_record_changes(bool is_last_event)
{
    struct held_write *write;
    struct held_write *following;

    lock_take(&lock);
    DL_FOREACH_SAFE (writes, write, following) {
        if (record_if_changed(write) && !is_last_event)
            continue;
        DL_DELETE(writes, write);
        next.clReleaseEvent(write->event);
        free(write);
    }
    lock_release(&lock);
}
