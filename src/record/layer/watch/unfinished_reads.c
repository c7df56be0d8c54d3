#include "record/layer/watch/unfinished_reads.h"

#include "record/layer/watch/waits.h"

#include <search.h>
#include <utlist.h>

struct read {
    uint64_t id;
    cl_event event; /* NULL if the call was a blocking one, which has returned */
    struct clr_rows rows;
    bool is_output;
    bool needs_old_bytes; /* with them, a replay uploads only what the host then changes */
    bool in_tree;
    struct read *prev, *next;
};

/* This lock guards the list and the tree. It is held while a result is recorded, so that no other
 * thread tells the program of it meanwhile, but never in a wait: a driver may need a callback to
 * return first, and each callback takes it. It comes after a queue's lock and before the
 * recorder's.
 */
static struct lock lock = {UNLOCKED};
static struct read *list; /* in the order of enqueueing */
static void *tree;        /* the same by address, but for maps that overlap another entry */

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

static struct read *find_overlap(const struct clr_rows *rows)
{
    struct read **found = tfind(&(struct read){.rows = *rows}, &tree, compare_addresses);

    return found ? *found : NULL;
}

/* An output that is not complete gets a result without bytes, and is not checked on replay. */
static void record_and_remove(struct read *read, cl_int status)
{
    if (read->needs_old_bytes && status == CL_COMPLETE)
        record_now(RECORD(MAPPED, mapped, .map = read->id), &read->rows);
    if (read->is_output)
        record_result(read->id, status == CL_COMPLETE ? &read->rows : NULL);
    if (read->in_tree)
        tdelete(read, &tree, compare_addresses);
    DL_DELETE(list, read);
    if (read->event)
        next.clReleaseEvent(read->event);
    free(read);
}

void reads_abandon(const struct clr_rows *rows)
{
    struct read *read;

    lock_take(&lock);
    while ((read = find_overlap(rows)))
        record_and_remove(read, status_of(read));
    lock_release(&lock);
}

static bool can_relay(const struct read *read, const struct clr_rows *rows)
{
    return read->is_output && is_tight(&read->rows) && is_tight(rows) &&
           read->rows.start <= rows->start && end_of(rows) <= end_of(&read->rows);
}

/* Another thread may record and free the read meanwhile. */
static bool await_unlocked(cl_event event)
{
    bool has_ended;

    next.clRetainEvent(event);
    lock_release(&lock);
    has_ended = await_event(event, AWAIT_BRIEFLY);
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
        } else if (!await_unlocked(read->event)) {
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

struct relay reads_lock_relay(const struct clr_rows *rows)
{
    const struct read *read;

    lock_take(&lock);
    read = rows ? find_overlap(rows) : NULL;
    if (!read || !can_relay(read, rows))
        return (struct relay){0};
    return (struct relay){.read = read->id, .offset = (uint64_t)(rows->start - read->rows.start)};
}

void reads_unlock(void)
{
    lock_release(&lock);
}

void reads_add(const struct enqueue *call, uint64_t id, const struct clr_rows *rows,
               cl_map_flags flags)
{
    struct read *read;
    struct read **node;

    if (call->skipped)
        return;
    read = layer_allocate(sizeof *read);
    *read = (struct read){.id = id, .rows = *rows, .is_output = flags & CL_MAP_READ};
    /* A result has the same bytes, unless it is hashed. Under --exact they may be freed heap. */
    read->needs_old_bytes = flags & CL_MAP_WRITE && !recorder_options->exact &&
                            (!read->is_output || recorder_options->hash_outputs);
    if (!call->blocking) {
        read->event = *call->event;
        next.clRetainEvent(read->event);
    }
    lock_take(&lock);
    node = tsearch(read, &tree, compare_addresses);
    read->in_tree = node && *node == read;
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

bool reads_end_map(uint64_t id)
{
    struct read *read;
    cl_int status = CL_COMPLETE;

    lock_take(&lock);
    DL_SEARCH_SCALAR(list, read, id, id);
    if (read) {
        /* The host may have written by now. */
        read->needs_old_bytes = false;
        status = status_of(read);
        record_and_remove(read, status);
    }
    lock_release(&lock);
    return status == CL_COMPLETE;
}
