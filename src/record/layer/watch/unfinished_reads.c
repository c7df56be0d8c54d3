#include "record/layer/watch/unfinished_reads.h"

#include "record/layer/state/allocations.h"
#include "record/layer/watch/gates.h"
#include "record/layer/watch/polling.h"
#include "record/layer/watch/waits.h"

#include <search.h>
#include <utlist.h>

struct read {
    uint64_t id;
    cl_event event; /* NULL if the call was a blocking one, which has returned */
    struct clr_rows rows;
    struct clr_stored_payload stored; /* a blocking call's bytes, copied before the lock is taken */
    bool is_output;
    bool needs_old_bytes; /* with them, a replay uploads only what the host then changes */
    bool is_map;
    bool fills_allocation;
    enum { NOT_INDEXED, IN_TREE, IN_STRIDED, SUPERSEDED } index;
    struct gates gates;
    struct gates later_gates; /* these hold back the read that has superseded it */
    /* Its places in the tables below. */
    struct member by_order, by_later_gate, by_source, by_root;
    struct read *prev, *next; /* in the list that its index names */
};

/* This lock guards the lists and the tree. It is held while a result is recorded, so that no other
 * thread tells the program of it meanwhile, but never in a wait: a driver may need a callback to
 * return first, and each callback takes it. It comes after a queue's lock and before the
 * recorder's.
 */
static struct lock lock = {UNLOCKED};
/* Each read is in one of these two: by its polling key, or by a user event that holds it back. */
static struct group *polled, *gated;
/* A map is here by its own id. A read is here by that of what it reads, and of that memory's root.
 */
static struct group *by_id;
/* The members of reads_follow_relay are here by their relay's id, and then under 0. */
static struct group *relay_followers;
/* These two find reads by address. The tree has those without gaps, but for maps that overlap
 * another entry. Those with gaps between their rows may interleave, and so have no order. */
static void *tree;
static struct read *strided;
static struct read *superseded;
static struct group *superseded_by_gate;
static _Atomic size_t into_allocations;
static _Atomic uint64_t output_count;

static cl_int status_of(const struct read *read)
{
    return read->event ? event_status(read->event) : CL_COMPLETE;
}

static const char *end_of(const struct clr_rows *rows)
{
    return clr_row(rows, rows->height * rows->depth - 1) + rows->width;
}

static bool is_tight(const struct clr_rows *rows)
{
    return (size_t)(end_of(rows) - rows->start) == clr_rows_size(rows);
}

/* Entries that overlap compare as equal. */
static int compare_addresses(const void *one, const void *other)
{
    const struct clr_rows *a = &((const struct read *)one)->rows;
    const struct clr_rows *b = &((const struct read *)other)->rows;

    if (end_of(a) <= b->start)
        return -1;
    return end_of(b) <= a->start ? 1 : 0;
}

static struct read *find_in_tree(const struct clr_rows *rows)
{
    struct read **found = tfind(&(struct read){.rows = *rows}, &tree, compare_addresses);

    return found ? *found : NULL;
}

static size_t step_count(size_t offset, size_t pitch, size_t count)
{
    return pitch && offset / pitch < count ? offset / pitch : count - 1;
}

/* Whether any of the rows has a byte of this stretch. */
static bool touches(const struct clr_rows *rows, const char *start, size_t size)
{
    size_t offset = start > rows->start ? (size_t)(start - rows->start) : 0;
    size_t slice = step_count(offset, rows->slice_pitch, rows->depth);
    size_t row = slice * rows->height +
                 step_count(offset - slice * rows->slice_pitch, rows->row_pitch, rows->height);

    if (clr_row(rows, row) + rows->width <= start)
        row++;
    return row < rows->height * rows->depth && clr_row(rows, row) < start + size;
}

static bool share_a_byte(const struct clr_rows *one, const struct clr_rows *other)
{
    if (end_of(one) <= other->start || end_of(other) <= one->start)
        return false;
    for (size_t row = 0; row < one->height * one->depth; row++)
        if (touches(other, clr_row(one, row), one->width))
            return true;
    return false;
}

static struct read *find_overlap(const struct clr_rows *rows)
{
    struct read *read = find_in_tree(rows);

    /* What the tree has in the span of the rows may lie in their gaps. */
    if (read && !is_tight(rows)) {
        read = NULL;
        for (size_t i = 0; !read && i < rows->height * rows->depth; i++) {
            struct clr_rows row = clr_one_row(clr_row(rows, i), rows->width);

            read = find_in_tree(&row);
        }
    }
    for (struct read *other = strided; other && !read; other = other->next)
        if (share_a_byte(rows, &other->rows))
            read = other;
    return read;
}

static void add_to_index(struct read *read)
{
    struct read **node;

    if (!is_tight(&read->rows)) {
        DL_APPEND(strided, read);
        read->index = IN_STRIDED;
        return;
    }
    node = tsearch(read, &tree, compare_addresses);
    read->index = node && *node == read ? IN_TREE : NOT_INDEXED;
}

static void remove_from_index(struct read *read)
{
    if (read->index == IN_TREE)
        tdelete(read, &tree, compare_addresses);
    else if (read->index == IN_STRIDED)
        DL_DELETE(strided, read);
    else if (read->index == SUPERSEDED)
        DL_DELETE(superseded, read);
    group_leave(&read->by_later_gate);
    read->index = NOT_INDEXED;
}

static void release_followers(const struct read *read)
{
    struct member *follower;

    while ((follower = group_members(relay_followers, read->id)))
        group_join(&relay_followers, 0, follower, follower->owner);
}

/* An output that is not complete gets a result without bytes, and is not checked on replay. */
static void record_and_remove(struct read *read, cl_int status)
{
    if (read->needs_old_bytes && status == CL_COMPLETE)
        record_now_stored(RECORD(MAPPED, mapped, .map = read->id), &read->rows, &read->stored);
    if (read->is_output && read->stored.size && !recorder_options->hash_outputs)
        record_now_stored(RECORD(RESULT, result, .read = read->id), &read->rows, &read->stored);
    else if (read->is_output)
        record_result(read->id, status == CL_COMPLETE ? &read->rows : NULL);
    free(read->stored.runs);
    remove_from_index(read);
    group_leave(&read->by_order);
    group_leave(&read->by_source);
    group_leave(&read->by_root);
    release_followers(read);
    if (read->fills_allocation)
        into_allocations--;
    if (read->event)
        next.clReleaseEvent(read->event);
    free(read);
}

void reads_abandon(const struct clr_rows *rows)
{
    struct read *read;
    struct read *following;

    lock_take(&lock);
    DL_FOREACH_SAFE (superseded, read, following)
        if (share_a_byte(rows, &read->rows))
            record_and_remove(read, status_of(read));
    while ((read = find_overlap(rows)))
        record_and_remove(read, status_of(read));
    lock_release(&lock);
}

void reads_make_way(const struct enqueue *call, const struct clr_rows *rows)
{
    struct gates gates = {0};
    struct read *read;

    lock_take(&lock);
    read = open_user_events ? find_overlap(rows) : NULL;
    if (read && !read->is_map && memcmp(&read->rows, rows, sizeof *rows) == 0)
        gates = gates_of(call);
    if (read && any_gate_is_open(&gates)) {
        remove_from_index(read);
        read->index = SUPERSEDED;
        read->later_gates = gates;
        DL_APPEND(superseded, read);
        group_join(&superseded_by_gate, newest_open_gate(&gates), &read->by_later_gate, read);
    } else {
        reads_abandon(rows);
    }
    lock_release(&lock);
}

static void end_superseded(uint64_t gate)
{
    struct read *read;
    struct read *following;

    while (!any_gate_has_failed() && (read = group_first(superseded_by_gate, gate))) {
        uint64_t other = newest_open_gate(&read->later_gates);

        if (other)
            group_join(&superseded_by_gate, other, &read->by_later_gate, read);
        else
            record_and_remove(read, status_of(read));
    }
    DL_FOREACH_SAFE (any_gate_has_failed() ? superseded : NULL, read, following)
        if (!any_gate_is_open(&read->later_gates))
            record_and_remove(read, status_of(read));
}

/* A read in no known order is not polled while a user event holds it back. */
static void add_unordered(struct read *read)
{
    uint64_t gate = read->event ? newest_open_gate(&read->gates) : 0;

    group_join(gate ? &gated : &polled, gate, &read->by_order, read);
}

void reads_before_user_event(uint64_t id)
{
    struct read *read;

    lock_take(&lock);
    end_superseded(id);
    while ((read = first_behind_closed_gate(gated, id)))
        add_unordered(read);
    lock_release(&lock);
}

static bool can_relay(const struct read *read, const struct clr_rows *rows)
{
    return read->is_output && is_tight(&read->rows) && is_tight(rows) &&
           read->rows.start <= rows->start && end_of(rows) <= end_of(&read->rows);
}

/* Another thread may record and free the read meanwhile. */
static bool await_unlocked(const struct read *read)
{
    enum wait_limit limit = any_gate_is_open(&read->gates) ? AWAIT_BRIEFLY : AWAIT_UNGATED;
    cl_event event = read->event;
    bool has_ended;

    next.clRetainEvent(event);
    lock_release(&lock);
    has_ended = await_event(event, limit);
    next.clReleaseEvent(event);
    lock_take(&lock);
    return has_ended;
}

static void await_overlaps(const struct clr_rows *rows, bool spares_relay)
{
    struct read *read;

    lock_take(&lock);
    while ((read = find_overlap(rows)) && !(spares_relay && can_relay(read, rows))) {
        cl_int status = status_of(read);

        if (status <= CL_COMPLETE) {
            record_and_remove(read, status);
        } else if (!await_unlocked(read)) {
            record_missing("a use of memory that an unfinished read fills in part");
            break;
        }
    }
    lock_release(&lock);
}

bool reads_fill_allocations(void)
{
    return into_allocations > 0;
}

void reads_await(const struct clr_rows *rows)
{
    await_overlaps(rows, false);
}

void reads_await_all_but_relay(const struct clr_rows *rows)
{
    await_overlaps(rows, true);
}

struct relay reads_find_relay(const struct clr_rows *rows)
{
    const struct read *read = find_overlap(rows);

    if (!read || !can_relay(read, rows))
        return (struct relay){0};
    return (struct relay){.read = read->id,
                          .offset = (uint64_t)(rows->start - read->rows.start),
                          .event = read->event};
}

void reads_follow_relay(uint64_t read, struct member *member, void *owner)
{
    group_join(&relay_followers, read, member, owner);
}

void *reads_first_of_recorded_relays(void)
{
    return group_first(relay_followers, 0);
}

void reads_lock(void)
{
    lock_take(&lock);
}

void reads_unlock(void)
{
    lock_release(&lock);
}

void reads_add(const struct enqueue *call, uint64_t id, const struct clr_rows *rows,
               cl_map_flags map_flags)
{
    struct read *read;
    const struct memory *from = call->use.from;
    uint64_t key = polling_key(call);
    bool is_map = map_flags;
    cl_map_flags flags = is_map ? map_flags : CL_MAP_READ;

    if (call->skipped)
        return;
    read = layer_allocate(sizeof *read);
    *read = (struct read){.id = id, .rows = *rows, .is_output = flags & CL_MAP_READ};
    if (open_user_events)
        read->gates = gates_of(call);
    read->is_map = is_map;
    read->fills_allocation =
        allocation_find((uintptr_t)rows->start, (size_t)(end_of(rows) - rows->start));
    /* A result has the same bytes, unless it is hashed. Under --exact they may be freed heap. */
    read->needs_old_bytes = flags & CL_MAP_WRITE && !recorder_options->exact &&
                            (!read->is_output || recorder_options->hash_outputs);
    if (!call->blocking) {
        read->event = *call->event;
        next.clRetainEvent(read->event);
    } else if (read->needs_old_bytes || (read->is_output && !recorder_options->hash_outputs)) {
        read->stored = record_prepare_data(rows);
    }
    lock_take(&lock);
    add_to_index(read);
    if (key)
        group_join(&polled, key, &read->by_order, read);
    else
        add_unordered(read);
    group_join(&by_id, is_map ? id : from->object.id, &read->by_source, read);
    if (!is_map && from->root != from)
        group_join(&by_id, from->root->object.id, &read->by_root, read);
    if (read->fills_allocation)
        into_allocations++;
    if (read->is_output)
        output_count++;
    lock_release(&lock);
}

uint64_t reads_output_count(void)
{
    return output_count;
}

static bool record_if_finished(void *read)
{
    cl_int status = status_of(read);

    if (status <= CL_COMPLETE)
        record_and_remove(read, status);
    return status <= CL_COMPLETE;
}

void reads_record_finished(void)
{
    lock_take(&lock);
    /* In a nested call, the outer one may be in the middle of a list. */
    if (lock.depth == 1)
        poll_commands(polled, record_if_finished);
    lock_release(&lock);
}

/* Some drivers release a command's memory before they mark its event as complete. */
void reads_end_with_memory(uint64_t id)
{
    struct read *read;

    lock_take(&lock);
    while ((read = group_first(by_id, id)))
        record_and_remove(read, status_of(read) < 0 ? CL_INVALID_EVENT : CL_COMPLETE);
    lock_release(&lock);
}

static struct read *find_map(uint64_t id)
{
    return group_first(by_id, id);
}

bool reads_detach_map(uint64_t id)
{
    struct read *read;
    cl_int status = CL_COMPLETE;

    lock_take(&lock);
    read = find_map(id);
    if (read) {
        /* The host may have written by now. */
        read->needs_old_bytes = false;
        remove_from_index(read);
        status = status_of(read);
        if (status == CL_COMPLETE)
            record_and_remove(read, status);
    }
    lock_release(&lock);
    return status == CL_COMPLETE;
}

bool reads_have_map(uint64_t id)
{
    bool is_listed;

    lock_take(&lock);
    is_listed = find_map(id);
    lock_release(&lock);
    return is_listed;
}

void reads_end_map(uint64_t id)
{
    struct read *read;

    lock_take(&lock);
    read = find_map(id);
    if (read)
        record_and_remove(read, status_of(read));
    lock_release(&lock);
}
