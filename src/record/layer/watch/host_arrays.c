#include "record/layer/watch/host_arrays.h"

#include "record/layer/state/hash.h"
#include "record/layer/watch/polling.h"
#include "record/layer/watch/snapshots.h"

enum {
    MIN_COST = 1 << 10,         /* any check counts as hashing this many bytes */
    MAX_COPIED = 16 << 20,      /* a larger array is uploaded whole when it has changed */
    MAX_ALLOCATION = 256 << 20, /* a larger one is often a pool that is mostly unused */
};

/* Watching ends, and the trace says so, once this many bytes were hashed and no change was found.
 * Allocations count together, since a launch may reach them all. */
static const size_t max_bytes_hashed = (size_t)4 << 30;
static size_t allocation_bytes_hashed;
static uint64_t allocations_made;

/* A command that may not have ended. It writes one array, or is a launch, which may write each
 * allocation that its context had by then. */
struct writer {
    struct memory *memory;    /* NULL for a launch; the writer holds a reference */
    uint64_t last_allocation; /* the number of the newest that a launch can reach */
    uint64_t context, polling_key;
    cl_event event;
    struct member by_order, in_context;
};

static struct group *writers;
/* These two are by the id of the context. Another's allocation is out of a launch's reach, and may
 * have gone with that context. */
static struct group *watched_allocations, *launches;

static uint64_t context_id(const struct object *object)
{
    const struct context *context = context_of(object);

    return context ? context->object.id : 0;
}

/* Unfinished launches may write the context's allocations up to this number. */
static uint64_t last_busy_allocation(uint64_t context)
{
    const struct writer *newest = group_last(launches, context);

    return newest ? newest->last_allocation : 0;
}

static bool has_writers(const struct memory *memory)
{
    return memory->array->writer_count ||
           (memory->address &&
            memory->array->number <= last_busy_allocation(context_id(&memory->object)));
}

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
        group_leave(&array->in_context);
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
    /* Memory from before a block is stale in it, and needs no hash. */
    if (!is_between_blocks()) {
        if (!keep_watching(memory, clr_rows_size(&array->rows)))
            return;
        array->hash = hash_rows(rows).low64;
    }
    if (memory->address) {
        array->number = ++allocations_made;
        group_join(&watched_allocations, context_id(&memory->object), &array->in_context, memory);
    }
    commands_are_watched = true;
}

void host_array_forget(struct memory *memory)
{
    if (memory->array)
        group_leave(&memory->array->in_context);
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
    bool is_idle = !has_writers(memory) && !memory->open_maps && !access.ends_map;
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

/* A command takes the place of the one before it, if it must end after that one. */
static bool takes_place_of(const struct writer *writer, const struct enqueue *call)
{
    return writer && writer->polling_key && writer->polling_key == polling_key(call);
}

static struct writer *new_writer(const struct enqueue *call, struct memory *memory)
{
    struct writer *writer = layer_allocate(sizeof *writer);

    *writer = (struct writer){.memory = memory, .polling_key = polling_key(call)};
    return writer;
}

static void follow_command(struct writer *writer, const struct enqueue *call)
{
    if (writer->event)
        next.clReleaseEvent(writer->event);
    writer->event = *call->event;
    next.clRetainEvent(writer->event);
    group_join(&writers, writer->polling_key, &writer->by_order, writer);
}

void host_array_add_writer(const struct enqueue *call, struct access access)
{
    struct host_array *array = access.root->array;

    if (!array->is_watched || !access.writes || access.root->is_freed)
        return;
    if (!takes_place_of(array->last_writer, call)) {
        array->last_writer = new_writer(call, access.root);
        object_retain(&access.root->object);
        array->writer_count++;
    }
    follow_command(array->last_writer, call);
}

/* Returns the context's oldest allocation that no unfinished launch can reach, or NULL. */
static struct memory *first_out_of_reach(uint64_t context)
{
    uint64_t last_busy = last_busy_allocation(context);
    struct memory *first = NULL;

    if (!last_busy)
        return group_first(watched_allocations, context);
    for (struct memory *memory = group_last(watched_allocations, context);
         memory && memory->array->number > last_busy;
         memory = member_before(&memory->array->in_context))
        first = memory;
    return first;
}

void host_arrays_before_launch(struct enqueue *call)
{
    uint64_t context = context_id(object_find(call->handle, OBJECT_QUEUE));
    struct memory *following;

    for (struct memory *memory = first_out_of_reach(context); memory; memory = following) {
        following = member_after(&memory->array->in_context);
        host_array_check(NULL, (struct access){.root = memory});
    }
    if (group_first(watched_allocations, context))
        enqueue_need_event(call);
}

void host_arrays_after_launch(const struct enqueue *call)
{
    uint64_t context = context_id(object_find(call->handle, OBJECT_QUEUE));
    struct writer *writer = group_last(launches, context);

    if (!group_first(watched_allocations, context))
        return;
    if (!takes_place_of(writer, call)) {
        writer = new_writer(call, NULL);
        writer->context = context;
        group_join(&launches, context, &writer->in_context, writer);
    }
    writer->last_allocation = allocations_made;
    follow_command(writer, call);
}

static void take_hash(struct host_array *array)
{
    array->hash = hash_rows(&array->rows).low64;
    take_copy(array);
}

static void end_launch(struct writer *writer)
{
    uint64_t last_busy = last_busy_allocation(writer->context);
    struct memory *following;

    group_leave(&writer->in_context);
    if (last_busy_allocation(writer->context) == last_busy)
        return;
    for (struct memory *memory = first_out_of_reach(writer->context);
         memory && memory->array->number <= last_busy; memory = following) {
        struct host_array *array = memory->array;

        following = member_after(&array->in_context);
        if (!array->writer_count && keep_watching(memory, clr_rows_size(&array->rows)))
            take_hash(array);
    }
}

static void end_write(const struct writer *writer)
{
    struct memory *memory = writer->memory;
    struct host_array *array = memory->array;
    bool must_hash;

    array->writer_count--;
    must_hash = !has_writers(memory) && !memory->is_freed &&
                keep_watching(memory, clr_rows_size(&array->rows));
    if (array->last_writer == writer)
        array->last_writer = NULL;
    /* Once the program has released the buffer, it may free the array. The lock holds back a
     * release in another thread. */
    recorder_lock();
    if (must_hash && memory->object.references > 1)
        take_hash(array);
    object_release_locked(&memory->object);
    recorder_unlock();
}

static bool end_if_finished(void *command)
{
    struct writer *writer = command;

    if (event_status(writer->event) > CL_COMPLETE)
        return false;
    if (writer->memory)
        end_write(writer);
    else
        end_launch(writer);
    group_leave(&writer->by_order);
    next.clReleaseEvent(writer->event);
    free(writer);
    return true;
}

void host_arrays_renew_allowance(void)
{
    allocation_bytes_hashed = 0;
}

void host_arrays_hash_finished(void)
{
    poll_commands(writers, end_if_finished);
}
