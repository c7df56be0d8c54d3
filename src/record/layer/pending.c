#include "record/layer/pending.h"

#include "record/layer/await.h"
#include "record/layer/uses.h"

#include <search.h>
#include <utlist.h>

struct pending {
    uint64_t id;
    cl_event event;
    struct clr_rows rows;
    bool is_output;
    bool needs_mapped; /* a replay uploads only what the host then changes */
    bool in_tree;
    struct pending *prev, *next;
};

/* Held while capturing, so that no other thread returns to the program meanwhile. Taken after a
 * queue's lock and before the journal's. Recursive: a status query may run a callback. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned depth;       /* of that recursion */
static struct pending *list; /* in enqueue order */
static void *tree;           /* the same by address, but for maps that overlap another entry */

static void enter(void)
{
    pthread_mutex_lock(&lock);
    depth++;
}

static void leave(void)
{
    depth--;
    pthread_mutex_unlock(&lock);
}

static const char *end_of(const struct clr_rows *rows)
{
    return clr_row(rows, rows->height * rows->depth - 1) + rows->width;
}

static bool is_tight(const struct clr_rows *rows)
{
    return (size_t)(end_of(rows) - rows->start) == rows->width * rows->height * rows->depth;
}

/* Overlapping entries are equal. */
static int compare_addresses(const void *one, const void *other)
{
    const struct clr_rows *a = &((const struct pending *)one)->rows;
    const struct clr_rows *b = &((const struct pending *)other)->rows;

    return end_of(a) <= b->start ? -1 : end_of(b) <= a->start;
}

static struct pending *find_overlap(const struct clr_rows *rows)
{
    struct pending **found = tfind(&(struct pending){.rows = *rows}, &tree, compare_addresses);

    return found ? *found : NULL;
}

/* An output that is not complete gets a result without bytes, and is not checked on replay. */
static void retire(struct pending *pending, cl_int status)
{
    if (pending->needs_mapped && status == CL_COMPLETE)
        journal_note(RECORD(MAPPED, mapped, .map = pending->id), &pending->rows);
    if (pending->is_output)
        journal_note_result(pending->id, status == CL_COMPLETE ? &pending->rows : NULL);
    if (pending->in_tree)
        tdelete(pending, &tree, compare_addresses);
    DL_DELETE(list, pending);
    next.clReleaseEvent(pending->event);
    free(pending);
}

void pending_displace(const struct clr_rows *rows)
{
    struct pending *pending;

    enter();
    while ((pending = find_overlap(rows)))
        retire(pending, event_status(pending->event));
    leave();
}

static bool complete(struct pending *read)
{
    if (await_event(read->event, AWAIT_BRIEFLY)) {
        retire(read, event_status(read->event));
        return true;
    }
    journal_name_call("a use of memory that an unfinished read fills in part", CL_SUCCESS);
    return false;
}

void pending_await(const struct clr_rows *rows)
{
    struct pending *read;

    enter();
    while ((read = find_overlap(rows)) && complete(read))
        continue;
    leave();
}

void pending_add(const struct enqueue *call, uint64_t id, const struct clr_rows *rows,
                 cl_map_flags flags)
{
    const struct clr_spool_options *options = journal_options();
    struct pending *pending;
    struct pending **node;

    if (call->skipped)
        return;
    pending = layer_allocate(sizeof *pending);

    *pending = (struct pending){
        .id = id, .event = *call->event, .rows = *rows, .is_output = flags & CL_MAP_READ};
    /* A result with bytes tells the same. Memory that was not filled may hold freed heap. */
    pending->needs_mapped =
        flags & CL_MAP_WRITE && !options->exact && (!pending->is_output || options->hash_outputs);
    next.clRetainEvent(pending->event);
    enter();
    node = tsearch(pending, &tree, compare_addresses);
    pending->in_tree = node && *node == pending;
    DL_APPEND(list, pending);
    leave();
}

void pending_drain(void)
{
    struct pending *pending;
    struct pending *following;

    enter();
    DL_FOREACH_SAFE (depth > 1 ? NULL : list, pending, following) {
        cl_int status = event_status(pending->event);

        if (status <= CL_COMPLETE)
            retire(pending, status);
    }
    leave();
    uses_settle();
}

bool pending_end_map(uint64_t id)
{
    struct pending *pending;
    cl_int status = CL_COMPLETE;

    enter();
    DL_SEARCH_SCALAR(list, pending, id, id);
    if (pending) {
        /* The host may have written by now. */
        pending->needs_mapped = false;
        status = event_status(pending->event);
        retire(pending, status);
    }
    leave();
    return status == CL_COMPLETE;
}

static bool can_relay(const struct pending *read, const struct clr_rows *rows)
{
    return read->is_output && is_tight(&read->rows) && is_tight(rows) &&
           read->rows.start <= rows->start && end_of(rows) <= end_of(&read->rows);
}

static const struct pending *find_relay(const struct clr_rows *rows)
{
    struct pending *read;

    while ((read = find_overlap(rows)) && !can_relay(read, rows))
        if (!complete(read))
            return NULL;
    return read;
}

bool pending_begin_upload(struct enqueue *call, struct clr_record *record,
                          const struct clr_rows *rows)
{
    bool is_write = record->kind == CLR_WRITE;
    const struct pending *read;

    /* The read's result must not be recorded between the search and the commit. */
    enqueue_lock(call);
    journal_unlock();
    enter();
    read = rows && !call->skipped ? find_relay(rows) : NULL;
    if (read) {
        *(is_write ? &record->write.relay : &record->unmap.relay) = read->id;
        *(is_write ? &record->write.relay_offset : &record->unmap.relay_offset) =
            (uint64_t)(rows->start - read->rows.start);
    }
    journal_lock();
    enqueue_commit(call, record, read ? NULL : rows);
    leave();
    return rows && !read && !call->skipped;
}
