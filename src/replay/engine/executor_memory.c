/* The executor's functions that look at its memory, or change it, between the trace's commands. */
#include "graph/access.h"
#include "replay/engine/executor.h"
#include "replay/engine/executor_state.h"

/* A map takes two commands, and a read of less than this is quicker. */
enum { MIN_MAPPED = 256 << 10 };

/* A transfer of the executor's own, after all commands so far. */
static int transfer_now(struct clr_executor *executor, enum clr_op_kind kind,
                        struct clr_transfer transfer, struct clr_error *err)
{
    struct clr_op op = {.kind = kind,
                        .blocking = true,
                        .direct = true,
                        .record = executor->device->progress->record,
                        .transfer = transfer};

    return clr_execute(executor, &op, err);
}

void *clr_executor_fetch_part(struct clr_executor *executor, struct clr_side from,
                              struct clr_extent extent, struct clr_error *err)
{
    struct clr_transfer read = {.from = from, .extent = extent};
    GBytes *bytes = NULL;

    read.output = clr_output_new(clr_transfer_size(&read));
    if (transfer_now(executor, CLR_OP_READ, read, err) == 0)
        bytes = g_bytes_ref(
            ((struct clr_delivery *)clr_entry_of(executor->outputs, read.output))->bytes);
    clr_unref(read.output);
    return bytes ? g_bytes_unref_to_data(bytes, &(gsize){0}) : NULL;
}

void *clr_executor_fetch(struct clr_executor *executor, struct clr_memory *memory,
                         struct clr_error *err)
{
    return clr_executor_fetch_part(executor, clr_side_at(memory, 0), clr_whole_extent(memory), err);
}

void *clr_executor_fetch_as_recorded(struct clr_executor *executor, struct clr_memory *memory,
                                     struct clr_error *err)
{
    void *bytes = clr_executor_fetch(executor, memory, err);

    if (bytes)
        clr_allocations_translate_back(&executor->allocations, bytes, clr_whole_size(memory));
    return bytes;
}

static bool is_worth_mapping(const struct clr_executor *executor, const struct clr_storage *storage)
{
    const struct clr_memory *memory = storage->memory;

    return memory->size >= MIN_MAPPED && storage->is_ready && !storage->padded && !memory->parent &&
           !memory->image.type && !executor->allocations.moved->len;
}

int clr_executor_view(struct clr_executor *executor, struct clr_memory *memory,
                      void (*look)(void *context, const void *bytes, size_t size), void *context,
                      struct clr_error *err)
{
    const struct clr_storage *storage = clr_executor_storage(executor, memory);
    const struct clr_driver_queue *queue;
    void *bytes;

    if (clr_queues_finish(&executor->queues, err) < 0)
        return -1;
    if (storage->pointer && clr_allocations_are_in_place(&executor->allocations)) {
        look(context, storage->pointer, memory->size);
        return 0;
    }
    queue =
        is_worth_mapping(executor, storage) ? clr_queues_use(&executor->queues, NULL, err) : NULL;
    bytes = queue ? clEnqueueMapBuffer(queue->handle, storage->handle, CL_TRUE, CL_MAP_READ, 0,
                                       memory->size, 0, NULL, NULL, NULL)
                  : NULL;
    if (bytes) {
        look(context, bytes, memory->size);
        clEnqueueUnmapMemObject(queue->handle, storage->handle, bytes, 0, NULL, NULL);
        return clr_queues_finish(&executor->queues, err);
    }
    bytes = storage->pointer && executor->device->is_cpu
                ? g_memdup2(storage->pointer, memory->size)
                : clr_executor_fetch(executor, memory, err);
    if (!bytes)
        return -1;
    clr_allocations_translate_back(&executor->allocations, bytes, clr_whole_size(memory));
    look(context, bytes, clr_whole_size(memory));
    g_free(bytes);
    return 0;
}

int clr_executor_store(struct clr_executor *executor, struct clr_memory *memory, const void *bytes,
                       struct clr_error *err)
{
    return transfer_now(executor, CLR_OP_WRITE, clr_whole_upload(memory, bytes), err);
}

static gint compare_ids(gconstpointer one, gconstpointer other)
{
    uint64_t first = (*(struct clr_object *const *)one)->id;
    uint64_t second = (*(struct clr_object *const *)other)->id;

    if (first == second)
        return 0;
    return first < second ? -1 : 1;
}

GPtrArray *clr_executor_list_memory(const struct clr_executor *executor)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(clr_unref);

    for (unsigned i = 0; i < executor->storages->size; i++) {
        const struct clr_storage *storage = executor->storages->entries[i];

        if (storage && (storage->defined || storage->is_ready) && !storage->released)
            g_ptr_array_add(list, clr_ref(storage->memory));
    }
    g_ptr_array_sort(list, compare_ids);
    return list;
}
