#include "replay/engine/executor.h"

#include "graph/access.h"
#include "replay/engine/kernels.h"
#include "replay/engine/memory.h"
#include "replay/engine/programs.h"
#include "replay/engine/queues.h"
#include "replay/engine/refusals.h"
#include "replay/engine/transfers.h"

/* A released allocation from this size up is freed at once, even if kernels still hold it. */
enum { LARGE_ALLOCATION = 64 << 20 };
/* A larger upload goes in parts, so that a replay's memory does not depend on it. */
enum { UPLOAD_PART = 8 << 20 };

struct clr_executor {
    struct clr_device *device;
    struct clr_reader *reader;
    struct clr_flight flight;
    struct clr_allocations allocations;
    unsigned char filler;
    bool careful, has_filled;

    GPtrArray *waits;
    GHashTable *large_users; /* kernels that were given a large allocation */
};

/* One command on its way to the driver. */
struct command {
    const struct clr_op *op;
    struct clr_lane *lane;
    cl_kernel kernel;
    void *upload;
    size_t upload_offset; /* in the op's payload */
    bool watch;
};

struct clr_executor *clr_executor_new(struct clr_device *device, struct clr_reader *reader,
                                      unsigned char filler)
{
    struct clr_executor *executor = g_new0(struct clr_executor, 1);

    executor->device = device;
    executor->reader = reader;
    executor->filler = filler;
    executor->waits = g_ptr_array_new();
    executor->large_users = g_hash_table_new_full(NULL, NULL, clr_unref, NULL);
    clr_flight_init(&executor->flight, device);
    clr_allocations_init(&executor->allocations, device);
    return executor;
}

void clr_executor_free(struct clr_executor *executor)
{
    if (!executor)
        return;
    clr_flight_clear(&executor->flight);
    clr_allocations_clear(&executor->allocations);
    g_hash_table_unref(executor->large_users);
    g_ptr_array_unref(executor->waits);
    g_free(executor);
}

void clr_executor_be_careful(struct clr_executor *executor, bool careful)
{
    executor->careful = careful;
}

void clr_executor_profile(struct clr_executor *executor)
{
    executor->flight.own->properties = CL_QUEUE_PROFILING_ENABLE;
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
    const struct clr_lane *lane = executor->flight.last;

    return lane ? clr_device_check(executor->device, clFlush(lane->queue), "a flush", err) : 0;
}

int clr_executor_finish(struct clr_executor *executor, struct clr_error *err)
{
    return clr_flight_finish(&executor->flight, err);
}

int clr_executor_collect(struct clr_executor *executor, struct clr_output *output,
                         struct clr_error *err)
{
    int status = 0;

    if (output->object.handle)
        status = clr_flight_wait(&executor->flight, output->object.handle, err);
    clr_object_drop_handle(&output->object);
    return status;
}

static void *allocate(size_t size, struct clr_error *err)
{
    void *bytes = g_try_malloc(size);

    if (!bytes)
        clr_error_set(err, CLR_CANNOT_RUN, "out of host memory for a transfer of %zu bytes", size);
    return bytes;
}

static int fill_image(struct clr_executor *executor, struct clr_memory *image,
                      struct clr_error *err)
{
    g_autofree void *contents = allocate(image->size, err);

    if (!contents)
        return -1;
    memset(contents, image->zeroed ? 0 : executor->filler, image->size);
    return clr_memory_handle(executor->device, image, contents, err) ? 0 : -1;
}

static int fill_buffer(struct clr_executor *executor, struct clr_memory *buffer,
                       const struct clr_lane *lane, struct clr_error *err)
{
    cl_mem handle = clr_memory_handle(executor->device, buffer, NULL, err);
    unsigned char pattern[16];
    size_t width = sizeof pattern;

    memset(pattern, buffer->zeroed ? 0 : executor->filler, sizeof pattern);
    while (buffer->size % width)
        width /= 2;
    if (!handle || clr_device_check_call(executor->device, "clEnqueueFillBuffer",
                                         clEnqueueFillBuffer(lane->queue, handle, pattern, width, 0,
                                                             buffer->size, 0, NULL, NULL),
                                         "to clear a new buffer", err) < 0)
        return -1;
    if (lane->in_order && executor->flight.queues->len == 1)
        return 0;
    return clr_flight_finish_lane(&executor->flight, lane, err);
}

static int prepare_memory(struct clr_executor *executor, const struct command *command,
                          struct clr_memory *memory, bool overwrites_all, struct clr_error *err)
{
    struct clr_memory *root = clr_memory_owner(memory);

    if (!root->defined && !overwrites_all && !root->pipe.id) {
        executor->has_filled = true;
        if ((root->image.type ? fill_image(executor, root, err)
                              : fill_buffer(executor, root, command->lane, err)) < 0)
            return -1;
    }
    root->defined = true;
    return clr_memory_handle(executor->device, memory, NULL, err) ? 0 : -1;
}

static int prepare_launch(struct clr_executor *executor, struct command *command,
                          struct clr_error *err)
{
    const struct clr_launch *launch = &command->op->launch;

    for (size_t i = 0; i < launch->kernel->count; i++) {
        struct clr_memory *memory = launch->args[i].memory;

        if (launch->args[i].kind != CLR_VALUE_MEMORY || clr_memory_is_allocation(memory))
            continue;
        if (!memory->object.handle && prepare_memory(executor, command, memory, false, err) < 0)
            return -1;
        if (memory->size >= LARGE_ALLOCATION &&
            !g_hash_table_contains(executor->large_users, launch->kernel))
            g_hash_table_add(executor->large_users, clr_ref(launch->kernel));
    }
    /* Drivers compile at a kernel's first launch, and a failure there shows only in its event. */
    command->kernel =
        clr_kernel_bind(executor->device, &executor->allocations, launch, &command->watch, err);
    return command->kernel ? 0 : -1;
}

static void *load_upload(struct clr_executor *executor, const struct clr_transfer *write,
                         size_t offset, struct clr_error *err)
{
    size_t size = clr_transfer_size(write);
    void *bytes;

    if (write->output) {
        if (clr_executor_collect(executor, write->output, err) < 0)
            return NULL;
        return g_memdup2(write->output->bytes + write->output_offset + offset, size);
    }
    bytes = write->data.bytes
                ? g_memdup2((const char *)write->data.bytes + offset, size)
                : clr_reader_load_part(executor->reader, &write->data, offset, size, err);
    if (bytes)
        clr_allocations_translate(&executor->allocations, bytes, size, NULL);
    return bytes;
}

static int prepare_transfer(struct clr_executor *executor, struct command *command,
                            struct clr_error *err)
{
    const struct clr_op *op = command->op;
    const struct clr_transfer *transfer = &op->transfer;
    struct clr_memory *from = transfer->from.memory;
    struct clr_memory *to = transfer->to.memory;

    if (op->kind == CLR_OP_READ) {
        transfer->output->undefined = !clr_memory_owner(from)->defined;
        if (!transfer->output->bytes)
            transfer->output->bytes = allocate(transfer->output->size, err);
        if (!transfer->output->bytes)
            return -1;
    }
    if ((from && prepare_memory(executor, command, from, false, err) < 0) ||
        (to && prepare_memory(executor, command, to,
                              clr_transfer_size(transfer) == clr_memory_owner(to)->size, err) < 0))
        return -1;
    if (op->kind != CLR_OP_WRITE)
        return 0;
    command->watch = true;
    command->upload = load_upload(executor, transfer, command->upload_offset, err);
    return command->upload ? 0 : -1;
}

static cl_int enqueue(const struct command *command, const struct clr_order *order)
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
        return clr_enqueue_transfer(
            op, op->kind == CLR_OP_READ ? op->transfer.output->bytes : command->upload, order);
    }
}

static void drop_event(void *event)
{
    clReleaseEvent(event);
}

/* The driver may still be writing the bytes, which are about to be freed or used again. */
static void drop_read_event(void *event)
{
    clWaitForEvents(1, &(cl_event){event});
    clReleaseEvent(event);
}

static void hang_event(struct clr_object *object, cl_event event, void (*drop)(void *))
{
    clr_object_drop_handle(object);
    clRetainEvent(event);
    object->handle = event;
    object->drop = drop;
}

/* Takes the event and the upload. */
static int follow(struct clr_executor *executor, struct command *command, cl_event event,
                  struct clr_error *err)
{
    const struct clr_op *op = command->op;
    void *upload = g_steal_pointer(&command->upload);
    int status;

    if (op->event)
        hang_event(&op->event->object, event, drop_event);
    if (op->kind == CLR_OP_READ)
        hang_event(&op->transfer.output->object, event, drop_read_event);
    if (!op->blocking && !executor->careful && command->watch)
        return clr_flight_watch(&executor->flight, command->lane, event, upload,
                                upload ? clr_transfer_size(&op->transfer) : 0, err);
    status = op->blocking || executor->careful ? clr_flight_wait(&executor->flight, event, err) : 0;
    clReleaseEvent(event);
    g_free(upload);
    return status;
}

static struct clr_order order_of(struct clr_executor *executor, const struct command *command)
{
    const struct clr_op *op = command->op;
    GPtrArray *waits = executor->waits;

    if (!op->wait_count)
        return (struct clr_order){.queue = command->lane->queue};
    g_ptr_array_set_size(waits, 0);
    /* A user event has no handle: the resolver has put the command after its setting. */
    for (size_t i = 0; i < op->wait_count; i++)
        if (op->waits[i]->object.handle)
            g_ptr_array_add(waits, op->waits[i]->object.handle);
    return (struct clr_order){command->lane->queue, waits->len,
                              waits->len ? (cl_event *)waits->pdata : NULL, NULL};
}

static int run_command(struct clr_executor *executor, const struct clr_op *op, size_t upload_offset,
                       struct clr_error *err)
{
    struct command command = {op, clr_flight_lane(&executor->flight, op->queue, err),
                              .upload_offset = upload_offset};
    struct clr_order order;
    cl_event event = NULL;
    cl_int status;

    if (!command.lane ||
        (op->kind == CLR_OP_LAUNCH && prepare_launch(executor, &command, err) < 0) ||
        (clr_op_has_transfer(op) && prepare_transfer(executor, &command, err) < 0))
        return -1;
    order = order_of(executor, &command);
    command.watch |= clr_lane_is_due(command.lane);
    if (command.watch || op->event || op->blocking || op->kind == CLR_OP_READ || executor->careful)
        order.event = &event;
    executor->device->progress->launches += op->kind == CLR_OP_LAUNCH;
    status = enqueue(&command, &order);
    if (status != CL_SUCCESS) {
        g_free(command.upload);
        return clr_device_check_call(executor->device, clr_call_of_command(op), status, "it", err);
    }
    return order.event ? follow(executor, &command, event, err) : 0;
}

static int create_with_contents(struct clr_executor *executor, const struct clr_transfer *write,
                                struct clr_error *err)
{
    g_autofree void *contents = load_upload(executor, write, 0, err);

    write->to.memory->defined = true;
    return contents && clr_memory_handle(executor->device, write->to.memory, contents, err) ? 0
                                                                                            : -1;
}

/* Each part is waited for, so that the last one's event stands for all in any queue. */
static int upload_in_parts(struct clr_executor *executor, const struct clr_op *op,
                           struct clr_error *err)
{
    struct clr_memory *owner = clr_memory_owner(op->transfer.to.memory);
    size_t size = op->transfer.extent.size[0];
    struct clr_op part = *op;

    owner->defined |= size == owner->size;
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
    bool is_linear = !target->image.type && clr_transfer_size(write) == write->extent.size[0] &&
                     !write->to.place.origin[1] && !write->to.place.origin[2];

    if (is_linear && write->extent.size[0] > UPLOAD_PART)
        return upload_in_parts(executor, op, err);
    if (write->initial && target->root == target && !target->padded && !target->object.handle)
        return create_with_contents(executor, write, err);
    return run_command(executor, op, 0, err);
}

/* Any later upload or launch may hold an allocation's address, so it cannot wait for its use. */
static int create(struct clr_executor *executor, struct clr_object *object, struct clr_error *err)
{
    struct clr_memory *memory = (struct clr_memory *)object;
    const struct clr_lane *lane;

    if (object->kind == CLR_OBJECT_QUEUE)
        return clr_device_open_queue(executor->device, err);
    if (clr_allocations_add(&executor->allocations, memory, err) < 0)
        return -1;
    executor->has_filled = memory->defined = true;
    lane = clr_flight_lane(&executor->flight, NULL, err);
    return lane ? fill_buffer(executor, memory, lane, err) : -1;
}

static int wait_for_events(struct clr_executor *executor, const struct clr_op *op,
                           struct clr_error *err)
{
    for (size_t i = 0; i < op->wait_count; i++)
        if (op->waits[i]->object.handle &&
            clr_flight_wait(&executor->flight, op->waits[i]->object.handle, err) < 0)
            return -1;
    return 0;
}

static gboolean drop_if_holding(void *kernel, void *unused, void *memory)
{
    (void)unused;
    if (!clr_kernel_holds(kernel, memory))
        return false;
    clr_object_drop_handle(kernel);
    return true;
}

static int release(struct clr_executor *executor, struct clr_memory *memory, struct clr_error *err)
{
    memory->released = true;
    /* Unlike a buffer, an allocation does not outlive the commands that use it. */
    if (clr_memory_is_allocation(memory)) {
        if (clr_flight_finish(&executor->flight, err) < 0)
            return -1;
        clr_allocations_remove(&executor->allocations, memory);
    } else if (memory->size >= LARGE_ALLOCATION) {
        g_hash_table_foreach_remove(executor->large_users, drop_if_holding, memory);
        clr_object_drop_handle(&memory->object);
    }
    return 0;
}

int clr_execute(struct clr_executor *executor, const struct clr_op *op, struct clr_error *err)
{
    const struct clr_lane *lane = op->queue ? op->queue->object.handle : NULL;

    clr_progress_show(executor->device->progress, op);
    if (op->direct && clr_flight_finish(&executor->flight, err) < 0)
        return -1;
    switch (op->kind) {
    case CLR_OP_BUILD:
        return op->program->on_demand || clr_program_handle(executor->device, op->program, err)
                   ? 0
                   : -1;
    case CLR_OP_CREATE:
        return create(executor, op->object, err);
    case CLR_OP_RESULT:
        return clr_executor_collect(executor, op->transfer.output, err);
    case CLR_OP_FLUSH:
        return lane ? clr_device_check_call(executor->device, "clFlush", clFlush(lane->queue), "it",
                                            err)
                    : 0;
    case CLR_OP_FINISH:
        return lane ? clr_flight_finish_lane(&executor->flight, lane, err) : 0;
    case CLR_OP_WAIT:
        return wait_for_events(executor, op, err);
    case CLR_OP_RELEASE:
        return release(executor, op->memory, err);
    case CLR_OP_MISSING:
        return clr_op_fail_missing(op, err);
    case CLR_OP_WRITE:
        return upload(executor, op, err);
    default:
        return run_command(executor, op, 0, err);
    }
}

void *clr_executor_fetch(struct clr_executor *executor, struct clr_memory *memory,
                         struct clr_error *err)
{
    struct clr_output *output = clr_object_new(CLR_OBJECT_OUTPUT, 0);
    struct clr_op read = {
        .kind = CLR_OP_READ,
        .blocking = true,
        .direct = true,
        .record = executor->device->progress->record,
        .transfer = {.from = {memory}, .extent = clr_whole_extent(memory), .output = output}};
    void *bytes;

    output->size = clr_transfer_size(&read.transfer);
    bytes = clr_execute(executor, &read, err) == 0 ? g_steal_pointer(&output->bytes) : NULL;
    clr_unref(output);
    return bytes;
}
