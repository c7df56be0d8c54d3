#include "record/layer/watch/unfinished_reads.h"

#include "record/layer/watch/gates.h"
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
    uint64_t memory, root; /* the ids of what it reads */
    enum { NOT_INDEXED, IN_TREE, IN_STRIDED, SUPERSEDED } index;
    struct gates gates; /* these hold back the read, or the one that has superseded it */
    struct read *prev, *next;
    struct read *prev_strided, *next_strided;
};

/* This lock guards the lists and the tree. It is held while a result is recorded, so that no other
 * thread tells the program of it meanwhile, but never in a wait: a driver may need a callback to
 * return first, and each callback takes it. It comes after a queue's lock and before the
 * recorder's.
 */
static struct lock lock = {UNLOCKED};
static struct read *list; /* in the order of enqueueing */
/* These two find reads by address. The tree has those without gaps, but for maps that overlap
 * another entry. Those with gaps between their rows may interleave, and so have no order. */
static void *tree;
static struct read *strided;
static size_t superseded_count;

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
    for (struct read *other = strided; other && !read; other = other->next_strided)
        if (share_a_byte(rows, &other->rows))
            read = other;
    return read;
}

static void add_to_index(struct read *read)
{
    struct read **node;

    if (!is_tight(&read->rows)) {
        DL_APPEND2(strided, read, prev_strided, next_strided);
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
        DL_DELETE2(strided, read, prev_strided, next_strided);
    else if (read->index == SUPERSEDED)
        superseded_count--;
    read->index = NOT_INDEXED;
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
    DL_DELETE(list, read);
    if (read->event)
        next.clReleaseEvent(read->event);
    free(read);
}

void reads_abandon(const struct clr_rows *rows)
{
    struct read *read;
    struct read *following;

    lock_take(&lock);
    DL_FOREACH_SAFE (superseded_count ? list : NULL, read, following)
        if (read->index == SUPERSEDED && share_a_byte(rows, &read->rows))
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
        read->gates = gates;
        superseded_count++;
    } else {
        reads_abandon(rows);
    }
    lock_release(&lock);
}

void reads_end_superseded(void)
{
    struct read *read;
    struct read *following;

    lock_take(&lock);
    DL_FOREACH_SAFE (superseded_count ? list : NULL, read, following)
        if (read->index == SUPERSEDED && !any_gate_is_open(&read->gates))
            record_and_remove(read, status_of(read));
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
    bool is_map = map_flags;
    cl_map_flags flags = is_map ? map_flags : CL_MAP_READ;

    if (call->skipped)
        return;
    read = layer_allocate(sizeof *read);
    *read = (struct read){.id = id, .rows = *rows, .is_output = flags & CL_MAP_READ};
    if (open_user_events)
        read->gates = gates_of(call);
    read->is_map = is_map;
    read->memory = from->object.id;
    read->root = from->root->object.id;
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
    DL_APPEND(list, read);
    lock_release(&lock);
}

void reads_record_finished(void)
{
    struct read *read;
    struct read *following;

    lock_take(&lock);
    /* In a nested call, the outer one may be in the middle of the list. */
    DL_FOREACH_SAFE (lock.depth == 1 ? list : NULL, read, following) {
        cl_int status = status_of(read);

        if (status <= CL_COMPLETE)
            record_and_remove(read, status);
    }
    lock_release(&lock);
}

/* Some drivers release a command's memory before they mark its event as complete. */
void reads_end_with_memory(uint64_t id)
{
    struct read *read;
    struct read *following;

    lock_take(&lock);
    DL_FOREACH_SAFE (list, read, following)
        if (!read->is_map && (read->memory == id || read->root == id))
            record_and_remove(read, status_of(read) < 0 ? CL_INVALID_EVENT : CL_COMPLETE);
    lock_release(&lock);
}

static struct read *find_map(uint64_t id)
{
    struct read *read;

    DL_SEARCH_SCALAR(list, read, id, id);
    return read;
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
