#include "record/layer/watch/host_arrays.h"

#include "record/layer/state/allocations.h"
#include "record/layer/state/hash.h"
#include "record/layer/watch/snapshots.h"

#include <utlist.h>

enum {
    MIN_COST = 1 << 10,         /* any check counts as hashing this many bytes */
    MAX_COPIED = 16 << 20,      /* a larger array is uploaded whole when it has changed */
    MAX_ALLOCATION = 256 << 20, /* a larger one is often a pool that is mostly unused */
};

/* Watching ends, and the trace says so, once this many bytes were hashed and no change was found.
 * Allocations count together, since a launch may reach them all. */
static const size_t max_bytes_hashed = (size_t)4 << 30;
static size_t allocation_bytes_hashed;
static bool watches_allocations;

/* These commands write a host array, and may not have ended. */
static struct writer {
    struct memory *memory; /* the writer holds a reference */
    cl_command_queue in_order_queue;
    cl_event event;
    struct writer *prev, *next;
} * writers;

static size_t *bytes_hashed_for(const struct memory *memory)
{
    return memory->address ? &allocation_bytes_hashed : &memory->array->bytes_hashed;
}

/* Counts a check of `size` bytes. Returns whether the memory is still watched. */
static bool keep_watching(const struct memory *memory, size_t size)
{
    struct host_array *array = memory->array;
    size_t *hashed = bytes_hashed_for(memory);

    if (array->is_watched &&
        (*hashed + size > max_bytes_hashed || (memory->address && size > MAX_ALLOCATION))) {
        array->is_watched = false;
        record_now(RECORD(UNWATCHED, unwatched, memory->object.id), NULL);
    }
    if (array->is_watched)
        *hashed += size > MIN_COST ? size : MIN_COST;
    return array->is_watched;
}

void host_array_created(struct memory *memory, const struct clr_rows *rows)
{
    struct host_array *array = layer_allocate(sizeof *array);

    *array = (struct host_array){.rows = *rows, .is_watched = true};
    memory->array = array;
    if (!keep_watching(memory, clr_rows_size(&array->rows)))
        return;
    array->hash = hash_rows(rows).low64;
    if (memory->address)
        watches_allocations = true;
    commands_are_watched = true;
}

static void take_copy(struct host_array *array)
{
    size_t size = clr_rows_size(&array->rows);

    if (!array->copy && size <= MAX_COPIED)
        array->copy = malloc(size);
    if (array->copy)
        clr_rows_copy(array->copy, &array->rows, 0, size);
}

static void record_change(struct memory *memory)
{
    struct host_array *array = memory->array;
    struct clr_rows before = clr_one_row(array->copy, clr_rows_size(&array->rows));

    /* Stale memory is about to be read from the device, which knows better. */
    if (!memory->stale)
        record_host_store(whole_area(memory), array->copy ? &before : NULL, &array->rows);
    if (array->copy)
        take_copy(array);
    *bytes_hashed_for(memory) = 0;
}

void host_array_check(struct enqueue *call, struct access access)
{
    struct memory *memory = access.root;
    struct host_array *array = memory->array;
    const struct context *context = context_of(&memory->object);
    bool is_idle = !array->writer_count && !memory->open_maps && !access.ends_map;
    uint64_t hash;

    if (memory->is_freed || !keep_watching(memory, is_idle ? clr_rows_size(&array->rows) : 0))
        return;
    hash = is_idle ? hash_rows(&array->rows).low64 : array->hash;
    if (hash != array->hash)
        record_change(memory);
    array->hash = hash;
    array->is_watched = context && context->is_cpu;
    if (array->is_watched && access.writes)
        enqueue_need_event(call);
}

void host_array_add_writer(const struct enqueue *call, struct access access)
{
    const struct queue *queue = object_find(call->handle, OBJECT_QUEUE);
    cl_command_queue in_order_queue = queue && queue->in_order ? call->handle : NULL;
    struct host_array *array = access.root->array;
    struct writer *writer = array->last_writer;

    if (!array->is_watched || !access.writes || access.root->is_freed)
        return;
    if (writer && in_order_queue && writer->in_order_queue == in_order_queue) {
        next.clReleaseEvent(writer->event);
    } else {
        writer = array->last_writer = layer_allocate(sizeof *writer);
        *writer = (struct writer){.memory = access.root, .in_order_queue = in_order_queue};
        object_retain(&access.root->object);
        array->writer_count++;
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

    for (struct memory *memory = allocations; memory && watches_allocations;
         memory = memory->next) {
        if (is_in_reach(memory, call))
            host_array_check(call, (struct access){.root = memory, .writes = true});
        any |= memory->array && memory->array->is_watched;
    }
    watches_allocations = any;
}

void host_arrays_after_launch(const struct enqueue *call)
{
    for (struct memory *memory = allocations; memory && watches_allocations; memory = memory->next)
        if (is_in_reach(memory, call))
            host_array_add_writer(call, (struct access){.root = memory, .writes = true});
}

static void end_writer(struct writer *writer)
{
    struct memory *memory = writer->memory;
    struct host_array *array = memory->array;
    bool must_hash = --array->writer_count == 0 && !memory->is_freed &&
                     keep_watching(memory, clr_rows_size(&array->rows));

    if (array->last_writer == writer)
        array->last_writer = NULL;
    /* Once the program has released the buffer, it may free the array. The lock holds back a
     * release in another thread. */
    recorder_lock();
    if (must_hash && memory->object.references > 1) {
        array->hash = hash_rows(&array->rows).low64;
        take_copy(array);
    }
    object_release_locked(&memory->object);
    recorder_unlock();
    DL_DELETE(writers, writer);
    next.clReleaseEvent(writer->event);
    free(writer);
}

void host_arrays_hash_finished(void)
{
    struct writer *writer;
    struct writer *following;

    DL_FOREACH_SAFE (writers, writer, following)
        if (event_status(writer->event) <= CL_COMPLETE)
            end_writer(writer);
}
