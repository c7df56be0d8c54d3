#include "record/layer/host_arrays.h"

#include "record/layer/allocations.h"
#include "record/layer/await.h"
#include "record/layer/digest.h"
#include "record/layer/snapshots.h"

#include <utlist.h>

enum {
    MIN_COST = 1 << 10,         /* of any check, counted in bytes */
    MAX_COPIED = 16 << 20,      /* a larger array is uploaded whole when it has changed */
    MAX_ALLOCATION = 256 << 20, /* a larger one is often a pool that is mostly unused */
};

/* Watching ends, and the trace says so, once this many bytes were hashed and no change was found.
 * Allocations count together, since a launch may reach them all. */
static const size_t patience = (size_t)4 << 30;
static size_t allocation_costs;
static bool has_allocations; /* false if none is watched */

struct host_array {
    struct clr_rows rows;
    uint64_t digest;
    char *copy; /* NULL, or the bytes of that digest, which commands have written */
    size_t own_costs;
    bool watched;
    unsigned writers; /* unfinished commands; while there are any, the digest is out of date */
    struct writer *last_writer; /* NULL, or one of those */
};

static struct writer {
    struct memory *memory; /* with a reference */
    cl_command_queue in_order_queue;
    cl_event event;
    struct writer *prev, *next;
} * writers;

static size_t size_of(const struct host_array *array)
{
    return array->rows.width * array->rows.height * array->rows.depth;
}

static size_t *costs_of(const struct memory *memory)
{
    return memory->address ? &allocation_costs : &memory->array->own_costs;
}

/* Returns whether the memory is still watched, after work on this many bytes. */
static bool afford(const struct memory *memory, size_t size)
{
    struct host_array *array = memory->array;
    size_t *costs = costs_of(memory);

    if (array->watched &&
        (*costs + size > patience || (memory->address && size > MAX_ALLOCATION))) {
        array->watched = false;
        journal_note(RECORD(UNWATCHED, unwatched, memory->object.id), NULL);
    }
    if (array->watched)
        *costs += size > MIN_COST ? size : MIN_COST;
    return array->watched;
}

void host_array_created(struct memory *memory, const struct clr_rows *rows)
{
    struct host_array *array = layer_allocate(sizeof *array);

    *array = (struct host_array){.rows = *rows, .watched = true};
    memory->array = array;
    if (!afford(memory, size_of(array)))
        return;
    array->digest = digest_of(rows).low64;
    if (memory->address)
        has_allocations = true;
    uses_are_watched = true;
}

void host_array_free(struct host_array *array)
{
    if (array)
        free(array->copy);
    free(array);
}

static void take_copy(struct host_array *array)
{
    const struct clr_rows *rows = &array->rows;

    if (!array->copy && size_of(array) <= MAX_COPIED)
        array->copy = malloc(size_of(array));
    for (size_t i = 0; array->copy && i < rows->height * rows->depth; i++)
        memcpy(array->copy + i * rows->width, clr_row(rows, i), rows->width);
}

static void record_change(struct memory *memory)
{
    struct host_array *array = memory->array;
    struct clr_rows before = clr_one_row(array->copy, size_of(array));

    /* Stale memory is about to be read from the device, which knows better. */
    if (!memory->stale)
        record_host_store(&(struct area){.place = {memory->object.id}, .extent = memory->extent},
                          array->copy ? &before : NULL, &array->rows);
    if (array->copy)
        take_copy(array);
    *costs_of(memory) = 0;
}

void host_array_check(struct enqueue *call, struct access access)
{
    struct memory *memory = access.root;
    struct host_array *array = memory->array;
    const struct context *context = context_of(&memory->object);
    bool is_settled = !array->writers && !memory->open_maps && !access.ends_map;
    uint64_t digest;

    if (memory->is_freed || !afford(memory, is_settled ? size_of(array) : 0))
        return;
    digest = is_settled ? digest_of(&array->rows).low64 : array->digest;
    if (digest != array->digest)
        record_change(memory);
    array->digest = digest;
    array->watched = context && context->is_cpu;
    if (array->watched && access.writes)
        enqueue_need_event(call);
}

void host_array_follow(const struct enqueue *call, struct access access)
{
    const struct queue *queue = object_find(call->handle, OBJECT_QUEUE);
    cl_command_queue in_order_queue = queue && queue->in_order ? call->handle : NULL;
    struct host_array *array = access.root->array;
    struct writer *writer = array->last_writer;

    if (!array->watched || !access.writes || access.root->is_freed)
        return;
    if (writer && in_order_queue && writer->in_order_queue == in_order_queue) {
        next.clReleaseEvent(writer->event);
    } else {
        writer = array->last_writer = layer_allocate(sizeof *writer);
        *writer = (struct writer){.memory = access.root, .in_order_queue = in_order_queue};
        object_retain(&access.root->object);
        array->writers++;
        DL_APPEND(writers, writer);
    }
    writer->event = *call->event;
    next.clRetainEvent(writer->event);
}

/* Another context's allocation is out of reach, and may have gone with that context. */
static bool is_in_reach(const struct memory *memory, const struct enqueue *call)
{
    return memory->array &&
           context_of(&memory->object) == context_of(object_find(call->handle, OBJECT_QUEUE));
}

void host_arrays_before_launch(struct enqueue *call)
{
    bool any = false;

    for (struct memory *memory = allocations; memory && has_allocations; memory = memory->next) {
        if (is_in_reach(memory, call))
            host_array_check(call, (struct access){.root = memory, .writes = true});
        any |= memory->array && memory->array->watched;
    }
    has_allocations = any;
}

void host_arrays_after_launch(const struct enqueue *call)
{
    for (struct memory *memory = allocations; memory && has_allocations; memory = memory->next)
        if (is_in_reach(memory, call))
            host_array_follow(call, (struct access){.root = memory, .writes = true});
}

static void end_writer(struct writer *writer)
{
    struct memory *memory = writer->memory;
    struct host_array *array = memory->array;
    bool must_hash = --array->writers == 0 && !memory->is_freed && afford(memory, size_of(array));

    if (array->last_writer == writer)
        array->last_writer = NULL;
    /* Once the program has released the buffer, it may free the array. The lock holds back a
     * release in another thread. */
    journal_lock();
    if (must_hash && memory->object.references > 1) {
        array->digest = digest_of(&array->rows).low64;
        take_copy(array);
    }
    object_release_locked(&memory->object);
    journal_unlock();
    DL_DELETE(writers, writer);
    next.clReleaseEvent(writer->event);
    free(writer);
}

void host_arrays_settle(void)
{
    struct writer *writer;
    struct writer *following;

    DL_FOREACH_SAFE (writers, writer, following)
        if (event_status(writer->event) <= CL_COMPLETE)
            end_writer(writer);
}
