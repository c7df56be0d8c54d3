#include "replay/engine/executor.h"

#include "graph/access.h"
#include "replay/engine/debugger.h"
#include "replay/engine/executor_state.h"
#include "replay/engine/programs.h"
#include "replay/engine/refusals.h"
#include "replay/engine/transfers.h"

/* A released allocation from this size up is freed at once, even if kernels still hold it. */
enum { LARGE_ALLOCATION = 64 << 20 };
/* A larger upload goes in parts, so that a replay's memory does not depend on it. */
enum { UPLOAD_PART = 8 << 20 };

/* One command on its way to the driver. */
struct command {
    const struct clr_op *op;
    struct clr_driver_queue *queue;
    cl_kernel kernel;
    GBytes *upload;
    size_t upload_offset; /* The upload starts so far into the op's payload. */
    bool watch;
};

/* The driver may still be writing the bytes, which are about to be freed or used again. */
static void end_read(struct clr_delivery *delivery)
{
    if (delivery->event)
        clWaitForEvents(1, &delivery->event);
    g_clear_pointer(&delivery->event, clReleaseEvent);
}

static void clear_delivery(void *delivery)
{
    end_read(delivery);
    g_bytes_unref(((struct clr_delivery *)delivery)->bytes);
}

static void clear_event(void *event)
{
    g_clear_pointer((cl_event *)event, clReleaseEvent);
}

struct clr_executor *clr_executor_new(struct clr_device *device, struct clr_reader *reader,
                                      unsigned char filler)
{
    struct clr_executor *executor = g_new0(struct clr_executor, 1);

    executor->device = device;
    executor->reader = reader;
    executor->filler = filler;
    executor->staging.device = device;
    executor->waits = g_ptr_array_new();
    executor->storages = clr_storages_new();
    executor->outputs =
        clr_object_table_new(CLR_OBJECT_OUTPUT, sizeof(struct clr_delivery), clear_delivery);
    executor->events = clr_object_table_new(CLR_OBJECT_EVENT, sizeof(cl_event), clear_event);
    clr_queues_init(&executor->queues, device);
    clr_allocations_init(&executor->allocations, device, executor->storages);
    clr_kernels_init(&executor->kernels, &executor->allocations);
    return executor;
}

void clr_executor_free(struct clr_executor *executor)
{
    if (!executor)
        return;
    clr_queues_clear(&executor->queues);
    clr_object_table_free(executor->events);
    clr_object_table_free(executor->outputs);
    clr_kernels_clear(&executor->kernels);
    clr_allocations_clear(&executor->allocations);
    clr_object_table_free(executor->storages);
    clr_staging_clear(&executor->staging);
    g_ptr_array_unref(executor->waits);
    g_free(executor);
}

void clr_executor_be_careful(struct clr_executor *executor, bool careful)
{
    executor->careful = careful;
}

void clr_executor_profile(struct clr_executor *executor)
{
    executor->queues.profiles = true;
}

/* A pipe cannot be emptied, and a view must go with the storage under it. */
static bool lasts_for_another_run(const struct clr_executor *executor, struct clr_memory *memory)
{
    return !memory->pipe.id && !memory->root->is_address_space &&
           clr_executor_storage(executor, clr_memory_owner(memory))->handle;
}

int clr_executor_restart(struct clr_executor *executor, struct clr_error *err)
{
    bool has_lost_memory = false;

    if (clr_queues_finish(&executor->queues, err) < 0)
        return -1;
    for (unsigned i = 0; i < executor->storages->size; i++) {
        struct clr_storage *storage = executor->storages->entries[i];

        if (!storage)
            continue;
        if ((storage->handle || storage->defined) &&
            !lasts_for_another_run(executor, storage->memory)) {
            clr_storage_drop_handle(storage);
            has_lost_memory = true;
        }
        storage->is_ready = storage->defined = storage->released = false;
    }
    clr_allocations_remove_all(&executor->allocations);
    clr_kernels_restart(&executor->kernels, has_lost_memory);
    executor->has_filled = false;
    return 0;
}

struct clr_storage *clr_executor_storage(const struct clr_executor *executor,
                                         const struct clr_memory *memory)
{
    return clr_storage_of(executor->storages, memory);
}

void clr_executor_drop(struct clr_executor *executor, const struct clr_memory *memory)
{
    clr_remove_entry(executor->storages, memory);
}

struct clr_device *clr_executor_device(const struct clr_executor *executor)
{
    return executor->device;
}

cl_kernel clr_executor_kernel(const struct clr_executor *executor, const struct clr_kernel *kernel)
{
    return clr_kernel_handle(&executor->kernels, kernel);
}

int clr_executor_create_kernel(struct clr_executor *executor, const struct clr_kernel *kernel,
                               struct clr_error *err)
{
    return clr_kernel_create(&executor->kernels, kernel, err);
}

void clr_executor_reset_kernel(struct clr_executor *executor, const struct clr_kernel *kernel)
{
    clr_remove_entry(executor->kernels.bound, kernel);
    clr_program_reset_state(executor->device, kernel->program);
}

cl_event clr_executor_event(const struct clr_executor *executor, const struct clr_event *event)
{
    const cl_event *handle = clr_find_entry(executor->events, event);

    return handle ? *handle : NULL;
}

struct clr_allocations *clr_executor_allocations(struct clr_executor *executor)
{
    return &executor->allocations;
}

bool clr_executor_has_filled(const struct clr_executor *executor)
{
    return executor->has_filled;
}

int clr_executor_flush(struct clr_executor *executor, struct clr_error *err)
{
    const struct clr_driver_queue *queue = executor->queues.last;

    return queue ? clr_device_check(executor->device, clFlush(queue->handle), "a flush", err) : 0;
}

int clr_executor_finish(struct clr_executor *executor, struct clr_error *err)
{
    return clr_queues_finish(&executor->queues, err);
}

int clr_executor_collect(struct clr_executor *executor, const struct clr_output *output,
                         struct clr_error *err)
{
    struct clr_delivery *delivery = clr_entry_of(executor->outputs, output);
    int status = delivery->event ? clr_queues_wait(&executor->queues, delivery->event, err) : 0;

    g_clear_pointer(&delivery->event, clReleaseEvent);
    return status;
}

const unsigned char *clr_executor_bytes(const struct clr_executor *executor,
                                        const struct clr_output *output)
{
    const struct clr_delivery *delivery = clr_entry_of(executor->outputs, output);

    return delivery->bytes ? g_bytes_get_data(delivery->bytes, NULL) : NULL;
}

GBytes *clr_executor_result(const struct clr_executor *executor, const struct clr_output *output)
{
    const struct clr_delivery *delivery = clr_entry_of(executor->outputs, output);
    void *copy;

    if (!executor->allocations.moved->len)
        return g_bytes_ref(delivery->bytes);
    copy = g_memdup2(clr_executor_bytes(executor, output), output->size);
    clr_allocations_translate_back(&executor->allocations, copy, output->size);
    return g_bytes_new_take(copy, output->size);
}

bool clr_executor_read_unused_memory(const struct clr_executor *executor,
                                     const struct clr_output *output)
{
    return ((const struct clr_delivery *)clr_entry_of(executor->outputs, output))
        ->is_of_unused_memory;
}

static size_t pinned_size(const struct clr_output *output)
{
    enum { CACHE_LINE = 64 };

    return (output->size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

/* They share one allocation, since each takes a GPU's driver about a millisecond. */
void clr_executor_pin(struct clr_executor *executor, const GPtrArray *outputs)
{
    g_autoptr(GBytes) all = NULL;
    size_t size = 0;

    for (guint i = 0; i < outputs->len; i++)
        size += pinned_size(outputs->pdata[i]);
    all = size ? clr_pinned_bytes(executor->device, size) : NULL;
    size = 0;
    for (guint i = 0; all && i < outputs->len; i++) {
        const struct clr_output *output = outputs->pdata[i];
        struct clr_delivery *delivery = clr_entry_of(executor->outputs, output);

        delivery->bytes = g_bytes_new_from_bytes(all, size, output->size);
        size += pinned_size(output);
    }
}

/* The executor writes into the room that it has borrowed. */
static void *room_of(GBytes *bytes)
{
    return bytes ? (void *)g_bytes_get_data(bytes, NULL) : NULL;
}

void clr_executor_give(struct clr_executor *executor, const struct clr_output *output,
                       const void *bytes)
{
    struct clr_delivery *delivery = clr_entry_of(executor->outputs, output);

    end_read(delivery);
    if (delivery->bytes)
        memcpy(room_of(delivery->bytes), bytes, output->size);
    else
        delivery->bytes = g_bytes_new(bytes, output->size);
}

static cl_mem handle_of(struct clr_executor *executor, const struct clr_memory *memory,
                        void *contents, struct clr_error *err)
{
    return clr_memory_handle(executor->device, executor->storages, memory, contents, err);
}

static int fill_image(struct clr_executor *executor, const struct clr_storage *image,
                      const struct clr_driver_queue *queue, struct clr_error *err)
{
    g_autoptr(GBytes) room = clr_staging_lend(&executor->staging, image->memory->size, err);
    void *contents = room_of(room);

    if (!contents)
        return -1;
    memset(contents, image->zeroed ? 0 : executor->filler, image->memory->size);
    if (!image->handle)
        return handle_of(executor, image->memory, contents, err) ? 0 : -1;
    return clr_device_check_call(
               executor->device, "clEnqueueWriteImage",
               clEnqueueWriteImage(queue->handle, image->handle, CL_TRUE, (size_t[3]){0},
                                   image->memory->image.extent.size, 0, 0, contents, 0, NULL, NULL),
               "to clear an image", err) < 0
               ? -1
               : clr_queues_finish_one(&executor->queues, queue, err);
}

static int fill_buffer(struct clr_executor *executor, const struct clr_storage *storage,
                       const struct clr_driver_queue *queue, struct clr_error *err)
{
    const struct clr_memory *buffer = storage->memory;
    cl_mem handle = handle_of(executor, buffer, NULL, err);
    unsigned char pattern[16];
    size_t width = sizeof pattern;

    memset(pattern, storage->zeroed ? 0 : executor->filler, sizeof pattern);
    while (buffer->size % width)
        width /= 2;
    if (!handle || clr_device_check_call(executor->device, "clEnqueueFillBuffer",
                                         clEnqueueFillBuffer(queue->handle, handle, pattern, width,
                                                             0, buffer->size, 0, NULL, NULL),
                                         "to clear a new buffer", err) < 0)
        return -1;
    if (queue->in_order && executor->queues.open->len == 1)
        return 0;
    return clr_queues_finish_one(&executor->queues, queue, err);
}

static int prepare_memory(struct clr_executor *executor, const struct command *command,
                          struct clr_memory *memory, bool overwrites_all, struct clr_error *err)
{
    struct clr_storage *storage = clr_executor_storage(executor, memory);
    struct clr_storage *owner;

    if (storage->is_ready)
        return 0;
    owner = clr_executor_storage(executor, clr_memory_owner(memory));
    if (!owner->defined && !overwrites_all && !owner->memory->pipe.id) {
        executor->has_filled = true;
        if ((owner->memory->image.type ? fill_image : fill_buffer)(executor, owner, command->queue,
                                                                   err) < 0)
            return -1;
    }
    owner->defined = true;
    storage->is_ready = handle_of(executor, memory, NULL, err);
    return storage->is_ready ? 0 : -1;
}

static int prepare_launch(struct clr_executor *executor, struct command *command,
                          struct clr_error *err)
{
    struct clr_memory *memory;

    CLR_EACH_MEMORY (command->op, memory)
        if (!clr_memory_is_allocation(memory) &&
            prepare_memory(executor, command, memory, false, err) < 0)
            return -1;
    /* Drivers compile at a kernel's first launch, and a failure there shows only in its event. */
    command->kernel =
        clr_kernel_bind(&executor->kernels, &command->op->launch, &command->watch, err);
    return command->kernel ? 0 : -1;
}

static GBytes *load_upload(struct clr_executor *executor, const struct clr_transfer *write,
                           size_t offset, struct clr_error *err)
{
    size_t size = clr_transfer_size(write);
    g_autoptr(GBytes) room = clr_staging_lend(&executor->staging, size, err);
    void *bytes = room_of(room);

    if (!bytes)
        return NULL;
    if (write->output) {
        if (clr_executor_collect(executor, write->output, err) < 0)
            return NULL;
        memcpy(bytes, clr_executor_bytes(executor, write->output) + write->output_offset + offset,
               size);
        return g_steal_pointer(&room);
    }
    if (write->data.bytes)
        memcpy(bytes, (const char *)write->data.bytes + offset, size);
    else if (clr_reader_load_into(executor->reader, &write->data, offset, size, bytes, err) < 0)
        return NULL;
    clr_allocations_translate(&executor->allocations, bytes, size);
    return g_steal_pointer(&room);
}

static int prepare_read(struct clr_executor *executor, const struct clr_transfer *read,
                        struct clr_error *err)
{
    struct clr_delivery *delivery = clr_entry_of(executor->outputs, read->output);

    end_read(delivery);
    delivery->is_of_unused_memory =
        !clr_executor_storage(executor, clr_memory_owner(read->from.memory))->defined;
    if (!delivery->bytes)
        delivery->bytes = clr_staging_lend(&executor->staging, read->output->size, err);
    return delivery->bytes ? 0 : -1;
}

static int prepare_transfer(struct clr_executor *executor, struct command *command,
                            struct clr_error *err)
{
    const struct clr_op *op = command->op;
    const struct clr_transfer *transfer = &op->transfer;
    struct clr_memory *from = transfer->from.memory;
    struct clr_memory *to = transfer->to.memory;

    if ((clr_read_of(op) && prepare_read(executor, transfer, err) < 0) ||
        (from && prepare_memory(executor, command, from, false, err) < 0) ||
        (to && prepare_memory(executor, command, to,
                              clr_transfer_size(transfer) == clr_memory_owner(to)->size, err) < 0))
        return -1;
    if (op->kind != CLR_OP_WRITE)
        return 0;
    command->watch = true;
    command->upload = load_upload(executor, transfer, command->upload_offset, err);
    return command->upload ? 0 : -1;
}

static cl_int enqueue(const struct clr_executor *executor, const struct command *command,
                      const struct clr_enqueue_args *order)
{
    const struct clr_op *op = command->op;
    const struct clr_range *range = &op->launch.range;

    switch (op->kind) {
    case CLR_OP_LAUNCH:
        return clEnqueueNDRangeKernel(
            order->queue, command->kernel, (cl_uint)range->dimensions,
            range->offset[0] || range->offset[1] || range->offset[2] ? range->offset : NULL,
            range->global, range->local[0] ? range->local : NULL, order->wait_count, order->waits,
            order->event);
    case CLR_OP_MARKER:
        return (op->barrier ? clEnqueueBarrierWithWaitList : clEnqueueMarkerWithWaitList)(
            order->queue, order->wait_count, order->waits, order->event);
    default:
        return clr_enqueue_transfer(executor->storages, op,
                                    clr_read_of(op)
                                        ? (void *)clr_executor_bytes(executor, op->transfer.output)
                                        : room_of(command->upload),
                                    order);
    }
}

static void keep_event(cl_event *place, cl_event event)
{
    clear_event(place);
    clRetainEvent(event);
    *place = event;
}

/* Takes the event and the upload. */
static int follow(struct clr_executor *executor, struct command *command, cl_event event,
                  struct clr_error *err)
{
    const struct clr_op *op = command->op;
    GBytes *upload = g_steal_pointer(&command->upload);
    int status;

    if (op->event)
        keep_event(clr_entry_of(executor->events, op->event), event);
    if (clr_read_of(op))
        keep_event(
            &((struct clr_delivery *)clr_entry_of(executor->outputs, op->transfer.output))->event,
            event);
    if (!op->blocking && !executor->careful && command->watch)
        return clr_queues_watch(&executor->queues, command->queue, event, upload, err);
    status = op->blocking || executor->careful ? clr_queues_wait(&executor->queues, event, err) : 0;
    clReleaseEvent(event);
    g_bytes_unref(upload);
    return status;
}

static struct clr_enqueue_args order_of(struct clr_executor *executor,
                                        const struct command *command)
{
    const struct clr_op *op = command->op;
    GPtrArray *waits = executor->waits;

    if (!op->wait_count)
        return (struct clr_enqueue_args){.queue = command->queue->handle};
    g_ptr_array_set_size(waits, 0);
    /* A user event has no handle: the resolver has put the command after its setting. */
    for (size_t i = 0; i < op->wait_count; i++)
        if (clr_executor_event(executor, op->waits[i]))
            g_ptr_array_add(waits, clr_executor_event(executor, op->waits[i]));
    return (struct clr_enqueue_args){.queue = command->queue->handle,
                                     .wait_count = waits->len,
                                     .waits = waits->len ? (cl_event *)waits->pdata : NULL};
}

static int run_command(struct clr_executor *executor, const struct clr_op *op, size_t upload_offset,
                       struct clr_error *err)
{
    struct command command = {.op = op,
                              .queue = clr_queues_use(&executor->queues, op->queue, err),
                              .upload_offset = upload_offset};
    struct clr_enqueue_args order;
    cl_event event = NULL;
    cl_int status;

    if (!command.queue || (clr_launch_of(op) && prepare_launch(executor, &command, err) < 0) ||
        (clr_op_has_transfer(op) && prepare_transfer(executor, &command, err) < 0))
        return -1;
    order = order_of(executor, &command);
    command.watch |= clr_queue_is_due(command.queue);
    if (command.watch || op->event || op->blocking || clr_read_of(op) || executor->careful)
        order.event = &event;
    if (clr_launch_of(op)) {
        executor->device->progress->launches++;
        /* A probe is no launch of the trace's, and has no reader. */
        if (executor->device->stop.is_wanted && executor->reader)
            clr_offer_stop(executor->device, op->launch.number, 1);
    }
    status = enqueue(executor, &command, &order);
    if (status != CL_SUCCESS) {
        g_bytes_unref(command.upload);
        return clr_device_check_call(executor->device, clr_call_of_command(op), status, "it", err);
    }
    return order.event ? follow(executor, &command, event, err) : 0;
}

static int create_with_contents(struct clr_executor *executor, const struct clr_transfer *write,
                                struct clr_error *err)
{
    g_autoptr(GBytes) contents = load_upload(executor, write, 0, err);

    clr_executor_storage(executor, write->to.memory)->defined = true;
    return contents && handle_of(executor, write->to.memory, room_of(contents), err) ? 0 : -1;
}

/* Each part is waited for, so that the last one's event stands for all in any queue. */
static int upload_in_parts(struct clr_executor *executor, const struct clr_op *op,
                           struct clr_error *err)
{
    struct clr_memory *owner = clr_memory_owner(op->transfer.to.memory);
    size_t size = op->transfer.extent.size[0];
    struct clr_op part = *op;

    clr_executor_storage(executor, owner)->defined |= size == owner->size;
    part.blocking = true;
    for (size_t offset = 0; offset < size; offset += UPLOAD_PART) {
        part.transfer.to.place =
            (struct clr_place){.origin = {op->transfer.to.place.origin[0] + offset}};
        part.transfer.extent.size[0] = MIN(size - offset, UPLOAD_PART);
        if (run_command(executor, &part, offset, err) < 0)
            return -1;
    }
    return 0;
}

static int upload(struct clr_executor *executor, const struct clr_op *op, struct clr_error *err)
{
    const struct clr_transfer *write = &op->transfer;
    const struct clr_memory *target = write->to.memory;
    const struct clr_storage *storage = clr_executor_storage(executor, target);
    bool is_linear = !target->image.type && clr_transfer_size(write) == write->extent.size[0] &&
                     !write->to.place.origin[1] && !write->to.place.origin[2];

    if (is_linear && write->extent.size[0] > UPLOAD_PART)
        return upload_in_parts(executor, op, err);
    if (write->initial && target->root == target && !storage->padded && !storage->handle)
        return create_with_contents(executor, write, err);
    return run_command(executor, op, 0, err);
}

/* Any later upload or launch may hold an allocation's address, so it cannot wait for its use. */
static int create_allocation(struct clr_executor *executor, struct clr_memory *memory,
                             struct clr_error *err)
{
    struct clr_storage *storage = clr_executor_storage(executor, memory);
    const struct clr_driver_queue *queue;

    if (clr_allocations_add(&executor->allocations, memory, err) < 0)
        return -1;
    executor->has_filled = storage->defined = true;
    queue = clr_queues_use(&executor->queues, NULL, err);
    return queue ? fill_buffer(executor, storage, queue, err) : -1;
}

static int wait_for_events(struct clr_executor *executor, const struct clr_op *op,
                           struct clr_error *err)
{
    for (size_t i = 0; i < op->wait_count; i++)
        if (clr_executor_event(executor, op->waits[i]) &&
            clr_queues_wait(&executor->queues, clr_executor_event(executor, op->waits[i]), err) < 0)
            return -1;
    return 0;
}

static int release(struct clr_executor *executor, struct clr_memory *memory, struct clr_error *err)
{
    struct clr_storage *storage = clr_executor_storage(executor, memory);

    storage->released = true;
    /* Unlike a buffer, an allocation does not outlive the commands that use it. */
    if (clr_memory_is_allocation(memory)) {
        if (clr_queues_finish(&executor->queues, err) < 0)
            return -1;
        clr_allocations_remove(&executor->allocations, memory);
    } else if (memory->size >= LARGE_ALLOCATION) {
        clr_kernels_let_go_of(&executor->kernels, memory);
        clr_storage_drop_handle(storage);
    }
    return 0;
}

int clr_execute(struct clr_executor *executor, const struct clr_op *op, struct clr_error *err)
{
    const struct clr_driver_queue *queue;

    clr_progress_show(executor->device->progress, op);
    if (op->direct && clr_queues_finish(&executor->queues, err) < 0)
        return -1;
    switch (op->kind) {
    case CLR_OP_BUILD:
        if (!clr_build_is_checked(executor->device, op->program))
            return 0;
        return clr_program_build(executor->device, op->program, err) ? 0 : -1;
    case CLR_OP_CREATE:
        return clr_allocation_of(op) ? create_allocation(executor, op->memory, err)
                                     : clr_device_open_queue(executor->device, err);
    case CLR_OP_RESULT:
        return clr_executor_collect(executor, op->transfer.output, err);
    case CLR_OP_FLUSH:
        queue = clr_queues_find(&executor->queues, op->queue);
        return queue ? clr_device_check_call(executor->device, "clFlush", clFlush(queue->handle),
                                             "it", err)
                     : 0;
    case CLR_OP_FINISH:
        queue = clr_queues_find(&executor->queues, op->queue);
        return queue ? clr_queues_finish_one(&executor->queues, queue, err) : 0;
    case CLR_OP_WAIT:
        return wait_for_events(executor, op, err);
    case CLR_OP_RELEASE:
        return release(executor, op->memory, err);
    case CLR_OP_MISSING:
        return clr_op_fail_missing(op, err);
    case CLR_OP_WRITE:
        return upload(executor, op, err);
    default:
        return clr_op_is_command(op) ? run_command(executor, op, 0, err) : 0;
    }
}
