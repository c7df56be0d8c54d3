#include "record/host_arrays.h"

#include "record/await.h"
#include "record/digest.h"
#include "record/snapshots.h"

#include <utlist.h>

/* A program that has kept the rules for so long is trusted, and spared the hashing. */
static const size_t trusted_bytes = (size_t)1 << 30;

struct host_array {
    struct clr_rows rows;
    uint64_t digest;
    size_t hashed; /* bytes, since a change was last found */
    bool watched;
    unsigned writers; /* unfinished commands; while there are any, the digest is out of date */
};

static struct writer {
    struct memory *memory; /* with a reference */
    cl_command_queue in_order_queue;
    cl_event event;
    struct writer *prev, *next;
} * writers;

static uint64_t hash(struct host_array *array)
{
    array->hashed += array->rows.width * array->rows.height * array->rows.depth;
    return digest_of(&array->rows).low64;
}

void host_array_created(struct memory *memory, const struct clr_rows *rows)
{
    struct host_array *array = layer_allocate(sizeof *array);

    *array = (struct host_array){.rows = *rows, .watched = true};
    array->digest = hash(array);
    memory->array = array;
    uses_are_watched = true;
}

void host_array_check(struct enqueue *call, struct access access)
{
    struct memory *memory = access.root;
    struct host_array *array = memory->array;
    const struct context *context = context_of(&memory->object);
    uint64_t digest = array->digest;

    if (array->watched && !array->writers && !memory->open_maps && !access.ends_map)
        digest = hash(array);
    /* Stale memory is about to be read from the device, which knows better. */
    if (digest != array->digest && !memory->stale) {
        record_input(memory, &array->rows);
        array->hashed = 0;
    }
    array->digest = digest;
    array->watched &= context && context->is_cpu && array->hashed < trusted_bytes;
    if (array->watched && access.writes)
        enqueue_need_event(call);
}

void host_array_follow(const struct enqueue *call, struct access access)
{
    const struct queue *queue = object_find(call->handle, OBJECT_QUEUE);
    cl_command_queue in_order_queue = queue && queue->in_order ? call->handle : NULL;
    struct writer *writer = NULL;

    if (!access.root->array->watched || !access.writes)
        return;
    DL_FOREACH (in_order_queue ? writers : NULL, writer)
        if (writer->memory == access.root && writer->in_order_queue == in_order_queue)
            break;
    if (writer) {
        next.clReleaseEvent(writer->event);
    } else {
        writer = layer_allocate(sizeof *writer);
        *writer = (struct writer){.memory = access.root, .in_order_queue = in_order_queue};
        object_retain(&access.root->object);
        access.root->array->writers++;
        DL_APPEND(writers, writer);
    }
    writer->event = *call->event;
    next.clRetainEvent(writer->event);
}

void host_arrays_settle(void)
{
    struct writer *writer;
    struct writer *following;

    DL_FOREACH_SAFE (writers, writer, following) {
        struct memory *memory = writer->memory;

        if (event_status(writer->event) > CL_COMPLETE)
            continue;
        /* Once the program has released the buffer, it may free the array. The lock holds back a
         * release in another thread. */
        journal_lock();
        if (--memory->array->writers == 0 && memory->object.references > 1)
            memory->array->digest = hash(memory->array);
        object_release_locked(&memory->object);
        journal_unlock();
        DL_DELETE(writers, writer);
        next.clReleaseEvent(writer->event);
        free(writer);
    }
}
