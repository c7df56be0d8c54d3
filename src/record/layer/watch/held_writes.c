#include "record/layer/watch/held_writes.h"

#include "record/layer/state/hash.h"
#include "record/layer/watch/gates.h"
#include "record/layer/watch/unfinished_reads.h"
#include "record/layer/watch/waits.h"

struct held_write {
    uint64_t id;
    struct clr_rows rows;
    uint64_t hash;
    cl_event relay; /* unless it is NULL, this read has yet to deliver the bytes */
    cl_event event; /* NULL for an unmap, and while a write's call is under way */

    /* Mapped memory may go as soon as its unmap starts, so a look at the unmap's status would come
     * too late. An unmap is followed only while it is known to wait for a user event. */
    bool is_unmap;
    bool is_written;  /* the map is for writing */
    bool lacks_bytes; /* the map was unfinished, so the trace has none of them yet */

    struct gates gates;
    struct member by_id, by_gate, by_relay;
};

/* The lock of the unfinished reads guards these. `gated` has writes by a user event that is known
 * to hold them back, so that no other event needs a look at them. `ungated` has the rest, under 0.
 */
static struct group *by_id, *gated, *ungated;
static _Atomic size_t awaited_relays, unfinished_native_kernels;

bool writes_may_be_held(void)
{
    return open_user_events || unfinished_native_kernels;
}

static void sort_by_gate(struct held_write *write)
{
    uint64_t gate = newest_open_gate(&write->gates);

    group_join(gate ? &gated : &ungated, gate, &write->by_gate, write);
}

static struct held_write *add(uint64_t id, const struct clr_rows *rows, struct gates gates,
                              bool has_bytes)
{
    struct held_write *write = layer_allocate(sizeof *write);
    struct relay relay = has_bytes ? reads_find_relay(rows) : (struct relay){0};

    *write = (struct held_write){.id = id, .rows = *rows, .relay = relay.event, .gates = gates};
    if (write->relay) {
        next.clRetainEvent(write->relay);
        reads_follow_relay(relay.read, &write->by_relay, write);
        awaited_relays++;
    } else if (has_bytes) {
        write->hash = hash_rows(rows).low64;
    }
    group_join(&by_id, id, &write->by_id, write);
    sort_by_gate(write);
    return write;
}

static void forget_relay(struct held_write *write)
{
    next.clReleaseEvent(write->relay);
    write->relay = NULL;
    group_leave(&write->by_relay);
    awaited_relays--;
}

static void forget(struct held_write *write)
{
    group_leave(&write->by_id);
    group_leave(&write->by_gate);
    if (write->is_unmap)
        reads_end_map(write->id);
    if (write->relay)
        forget_relay(write);
    if (write->event)
        next.clReleaseEvent(write->event);
    free(write);
}

bool held_write_begin(const struct enqueue *call, uint64_t id, const struct clr_rows *rows)
{
    return writes_may_be_held() && add(id, rows, gates_of(call), true);
}

bool held_unmap_begin(const struct enqueue *call, const struct mapping *mapping, bool has_finished)
{
    bool is_written = mapping->flags != CL_MAP_READ;
    struct held_write *write;
    struct gates gates;

    if (!open_user_events || call->skipped)
        return false;
    gates = gates_of(call);
    if (!any_gate_is_open(&gates))
        return false;
    write = add(mapping->id, &mapping->rows, gates, is_written && has_finished);
    write->is_unmap = true;
    write->is_written = is_written;
    write->lacks_bytes = !has_finished;
    return true;
}

void held_write_returned(uint64_t id, cl_event event)
{
    struct held_write *write;

    reads_lock();
    write = group_last(by_id, id);
    if (write && event) {
        next.clRetainEvent(event);
        write->event = event;
    } else if (write) {
        forget(write);
    }
    reads_unlock();
}

void held_unmap_rejected(uint64_t id)
{
    held_write_returned(id, NULL);
}

/* The memory of such a write may be gone by now. */
static bool has_started(const struct held_write *write)
{
    return write->event && event_status(write->event) <= CL_RUNNING;
}

void held_writes_hash_relays(void)
{
    struct held_write *following;

    if (!awaited_relays)
        return;
    reads_lock();
    for (struct held_write *write = reads_first_of_recorded_relays(); write; write = following) {
        following = member_after(&write->by_relay);
        if (event_status(write->relay) > CL_COMPLETE)
            continue;
        forget_relay(write);
        if (!has_started(write))
            write->hash = hash_rows(&write->rows).low64;
    }
    reads_unlock();
}

/* The host cannot have touched memory that it has not yet seen a read or a map deliver. */
static bool take_change(struct held_write *write)
{
    uint64_t hash;
    bool has_changed;

    if (write->relay || (write->is_unmap && (!write->is_written || reads_have_map(write->id))))
        return false;
    hash = hash_rows(&write->rows).low64;
    has_changed = hash != write->hash || write->lacks_bytes;
    write->hash = hash;
    write->lacks_bytes = false;
    return has_changed;
}

/* Returns false if the write has started. */
static bool record_if_changed(struct held_write *write)
{
    if (has_started(write))
        return false;
    if (take_change(write))
        record_now(RECORD(REWRITE, rewrite, .write = write->id), &write->rows);
    return true;
}

/* An event that fails ends the commands behind it, whatever else they wait for. */
static bool stays_held(const struct held_write *write, const struct event *event, cl_int outcome)
{
    if (!write->is_unmap)
        return writes_may_be_held();
    return any_gate_is_open(&write->gates) &&
           (outcome == CL_COMPLETE || !gates_have(&write->gates, event->object.id));
}

void held_writes_before_user_event(const struct event *event, cl_int outcome)
{
    struct held_write *write;
    struct held_write *following;

    reads_lock();
    gate_close(event, outcome);
    open_user_events--;
    reads_before_user_event(event->object.id);
    while ((write = first_behind_closed_gate(gated, event->object.id)))
        sort_by_gate(write);
    for (write = group_first(ungated, 0); write; write = following) {
        following = member_after(&write->by_gate);
        if (!record_if_changed(write) || !stays_held(write, event, outcome))
            forget(write);
    }
    reads_unlock();
}

void held_writes_expect_native_kernel(void)
{
    unfinished_native_kernels++;
}

/* A replay runs no native kernel, so nothing there would hold a write back for its new bytes. While
 * a user event is open, that may still do so. */
void held_writes_after_native_kernel(void)
{
    struct held_write *write;
    struct held_write *following;

    reads_lock();
    unfinished_native_kernels--;
    for (write = open_user_events ? NULL : group_first(ungated, 0); write; write = following) {
        bool is_waiting = !has_started(write);

        following = member_after(&write->by_gate);
        if (is_waiting && take_change(write))
            record_missing("an upload of bytes that a native kernel has yet to store (wait for "
                           "that kernel first)");
        if (!is_waiting || !writes_may_be_held())
            forget(write);
    }
    reads_unlock();
}
