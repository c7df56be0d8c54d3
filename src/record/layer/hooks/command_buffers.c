/* cl_khr_command_buffer. Each enqueue is recorded as the commands that the buffer holds, one after
 * another, so that the trace replays on devices without the extension. */
#include "record/layer/hooks/command_buffers.h"

#include "record/layer/hooks/transfers.h"
#include "record/layer/live/launches.h"
#include "record/layer/state/calls.h"
#include "record/layer/state/patch_backlog.h"
#include "trace/codec/updates.h"

#include <utlist.h>

struct stored_command {
    struct clr_record record; /* a launch has only its range */
    char pattern[MAX_PATTERN];
    size_t pattern_size;
};

/* What a command names lives as long as its buffer, whatever the program releases. */
struct held {
    struct object *object;
    struct held *next;
};

struct command_buffer {
    struct object object;
    cl_command_queue queue;
    bool has_properties;
    size_t count;
    struct stored_command *commands;
    struct use *uses; /* one for each command */
    struct held *held;
};

/* Its buffer holds it. */
struct stored_launch {
    struct object object;
    struct command_buffer *buffer;
    size_t index;
};

static void clear_buffer(struct object *object)
{
    struct command_buffer *buffer = (struct command_buffer *)object;
    struct held *held;
    struct held *following;

    LL_FOREACH_SAFE (buffer->held, held, following) {
        object_release_locked(held->object);
        free(held);
    }
    free(buffer->commands);
    free(buffer->uses);
}

static cl_version extension_version(cl_command_queue queue)
{
    cl_version version = 0;
    cl_device_id device = queue_device(queue);
    cl_name_version *extensions = QUERY(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION);

    for (size_t i = 0; *extensions[i].name; i++)
        if (strcmp(extensions[i].name, "cl_khr_command_buffer") == 0)
            version = extensions[i].version;
    free(extensions);
    return version;
}

static void *CL_API_CALL create(cl_uint count, const cl_command_queue *queues)
{
    void *handle = forward();
    struct command_buffer *buffer;

    if (!handle)
        return NULL;
    if (count > 1)
        record_missing("the order of a command buffer against its second queue");
    buffer = object_new(OBJECT_COMMAND_BUFFER, sizeof *buffer, clear_buffer);
    buffer->queue = queues[0];
    buffer->has_properties = extension_version(queues[0]) >= CL_MAKE_VERSION(0, 9, 5);
    return object_created(buffer, handle, queues[0], NULL);
}

bool command_buffer_takes_properties(const void *handle)
{
    const struct command_buffer *buffer = object_find(handle, OBJECT_COMMAND_BUFFER);

    return buffer && buffer->has_properties;
}

static cl_int CL_API_CALL retain(const void *handle)
{
    object_retain(object_find(handle, OBJECT_COMMAND_BUFFER));
    return forward_for_status();
}

static cl_int CL_API_CALL release(const void *handle)
{
    object_release(object_find(handle, OBJECT_COMMAND_BUFFER));
    return forward_for_status();
}

/* Takes over a reference. */
static void hold(struct command_buffer *buffer, void *object)
{
    struct held *held = layer_allocate(sizeof *held);

    held->object = object;
    LL_PREPEND(buffer->held, held);
}

static void hold_another(struct command_buffer *buffer, void *object)
{
    object_retain(object);
    hold(buffer, object);
}

static bool holds(const struct command_buffer *buffer, const struct object *object)
{
    const struct held *held;

    LL_SEARCH_SCALAR(buffer->held, held, object, object);
    return held;
}

/* A launch takes the arguments that its kernel has now. */
static void keep(struct command_buffer *buffer, const struct stored_command *command,
                 struct use use)
{
    if (use.kernel) {
        use.kernel = kernel_copy(use.kernel);
        hold(buffer, (void *)use.kernel);
        for (cl_uint i = 0; i < use.kernel->function->count; i++)
            hold_another(buffer, value_object(&use.kernel->values[i]));
    }
    hold_another(buffer, use.from);
    hold_another(buffer, use.to);
    buffer->commands =
        layer_resize(buffer->commands, (buffer->count + 1) * sizeof *buffer->commands);
    buffer->uses = layer_resize(buffer->uses, (buffer->count + 1) * sizeof *buffer->uses);
    buffer->commands[buffer->count] = *command;
    buffer->uses[buffer->count++] = use;
}

/* Makes the current call, and keeps the command if the driver accepts it. */
static cl_int store(struct command_buffer *buffer, const struct stored_command *command,
                    struct use use)
{
    cl_int status = forward_for_status();

    if (status != CL_SUCCESS || !buffer)
        return record_call_name(intercepted()->name, status);
    keep(buffer, command, use);
    return status;
}

/* Copies and fills take the arguments of their clEnqueue calls, except that none can block. These
 * follow the buffer, the queue and, from version 0.9.5 of the extension on, properties. */
static cl_int CL_API_CALL store_transfer(const void *handle)
{
    struct command_buffer *buffer = object_find(handle, OBJECT_COMMAND_BUFFER);
    const struct signature *signature = intercepted()->detail;
    uintptr_t *words = intercepted_words() + (buffer && buffer->has_properties ? 3 : 2);
    struct stored_command command;
    struct transfer transfer;

    if (!buffer)
        return record_call_name(intercepted()->name, forward_for_status());
    describe_transfer(&transfer, signature->roles[0] == BLOCKING ? words - 1 : words);
    if (transfer.kind != signature->kind)
        return record_call_name("a command buffer's copy or fill with host memory",
                                forward_for_status());
    command.record = copy_or_fill_record(&transfer);
    command.pattern_size = transfer.pattern.width;
    clr_rows_copy(command.pattern, &transfer.pattern, 0, command.pattern_size);
    return store(buffer, &command,
                 (struct use){.from = transfer.from.memory, .to = transfer.to.memory});
}

static void name_last_launch(struct command_buffer *buffer, void *handle)
{
    struct stored_launch *launch = object_new(OBJECT_STORED_LAUNCH, sizeof *launch, NULL);

    launch->buffer = buffer;
    launch->index = buffer->count - 1;
    object_created(launch, handle, NULL, NULL);
    hold(buffer, launch);
}

/* A launch has had properties in every version. */
static cl_int CL_API_CALL store_launch(const void *handle, cl_command_queue queue,
                                       const void *properties, cl_kernel kernel_handle,
                                       cl_uint dimensions, const size_t *offset,
                                       const size_t *global, const size_t *local)
{
    struct command_buffer *buffer = object_find(handle, OBJECT_COMMAND_BUFFER);
    struct kernel *kernel = object_find(kernel_handle, OBJECT_KERNEL);
    struct stored_command command = {.record.kind = CLR_LAUNCH};
    struct clr_range *range = &command.record.launch.range;
    void *const *place_for_handle = (void *const *)intercepted_words()[11];
    cl_int status;

    (void)queue, (void)properties;
    range_of(dimensions, offset, global, local, range);
    if (buffer && kernel && recorder_options->patched &&
        !live_allows_launch(buffer->queue, kernel, range))
        return CL_INVALID_KERNEL_ARGS;
    status = store(buffer, &command, (struct use){.kernel = kernel});
    if (status == CL_SUCCESS && buffer && kernel && place_for_handle && *place_for_handle)
        name_last_launch(buffer, *place_for_handle);
    return status;
}

const struct kernel *stored_kernel(const void *command)
{
    const struct stored_launch *launch = object_find(command, OBJECT_STORED_LAUNCH);

    return launch ? launch->buffer->uses[launch->index].kernel : NULL;
}

size_t stored_dimensions(const void *command)
{
    const struct stored_launch *launch = object_find(command, OBJECT_STORED_LAUNCH);

    return launch ? launch->buffer->commands[launch->index].record.launch.range.dimensions : 0;
}

static void update_launch(const struct stored_launch *launch, const struct clr_update *update)
{
    struct kernel *kernel = (struct kernel *)launch->buffer->uses[launch->index].kernel;
    struct clr_range *range = &launch->buffer->commands[launch->index].record.launch.range;
    size_t *parts[] = {range->offset, range->global, range->local};

    for (size_t i = 0; i < CLR_COUNT(parts); i++)
        if (update->ranges[i])
            memcpy(parts[i], update->ranges[i], range->dimensions * sizeof(size_t));
    for (size_t i = 0; i < (size_t)update->argument_count + update->pointer_count; i++) {
        bool is_pointer = i >= update->argument_count;
        const struct clr_updated_argument *argument =
            is_pointer ? &update->pointers[i - update->argument_count] : &update->arguments[i];
        struct object *object;

        if (argument->index >= kernel->function->count)
            continue;
        if (is_pointer && argument->value)
            value_assign_pointer(&kernel->values[argument->index], argument->value);
        else
            kernel_store_argument(kernel, argument->index,
                                  is_pointer ? sizeof(void *) : argument->size, argument->value);
        object = value_object(&kernel->values[argument->index]);
        if (object && !holds(launch->buffer, object))
            hold_another(launch->buffer, object);
    }
    kernel->follows_pointers |= update->exec_info_count > 0;
}

/* Earlier versions take other arguments. A patch is checked only as its launch is added. */
static cl_int CL_API_CALL update(const void *handle, cl_uint count, const cl_uint *types,
                                 const struct clr_update *const *updates)
{
    cl_int status = forward_for_status();

    if (status != CL_SUCCESS || !command_buffer_takes_properties(handle) ||
        recorder_options->patched)
        return record_call_name(intercepted()->name, status);
    for (cl_uint i = 0; i < count; i++) {
        const struct stored_launch *launch =
            types[i] ? NULL : object_find(updates[i]->command, OBJECT_STORED_LAUNCH);

        if (launch)
            update_launch(launch, updates[i]);
        else
            record_missing(intercepted()->name);
    }
    return status;
}

/* In a queue that is out of order, each command waits for the one before it. */
static struct clr_spool_entry *
record_command_locked(struct enqueue *call, const struct command_buffer *buffer, size_t index)
{
    const struct stored_command *command = &buffer->commands[index];
    struct clr_rows pattern = clr_one_row(command->pattern, command->pattern_size);
    struct clr_record record = command->record;
    uint64_t before = call->after;
    struct clr_spool_entry *entry;

    call->after = call->queue->in_order ? 0 : new_id();
    record.command = (struct clr_command){
        .queue = call->queue->object.id, .event = call->after, .waits = {before ? 1 : 0, &before}};
    if (index == 0)
        record.command.waits = event_ids_locked(call->wait_count, call->waits);
    if (buffer->uses[index].kernel) {
        record.launch = (struct clr_launch_record){0};
        take_delta_locked(buffer->uses[index].kernel, &command->record.launch.range,
                          &record.launch);
    }
    entry = record_begin_locked(&record, &pattern);
    if (before)
        record_now_locked(RECORD(RELEASE, release, before), NULL);
    return entry;
}

static cl_int CL_API_CALL run(cl_uint count, cl_command_queue *queues, void *handle, WAITS)
{
    const struct command_buffer *buffer = object_find(handle, OBJECT_COMMAND_BUFFER);
    struct enqueue call = ENQUEUE(NULL);
    struct clr_spool_entry **entries;
    cl_int status;

    if (!buffer)
        return record_call_name(intercepted()->name, forward_for_status());
    entries = layer_allocate(buffer->count * sizeof(struct clr_spool_entry *));
    call.handle = count && queues ? queues[0] : buffer->queue;
    call.uses = buffer->uses;
    call.use_count = buffer->count;
    enqueue_lock(&call);
    recorder_lock();
    call_store_locked();
    for (size_t i = 0; call.queue && !call.skipped && i < buffer->count; i++)
        entries[i] = record_command_locked(&call, buffer, i);
    enqueue_record_locked(&call, RECORD(MARKER, marker, .barrier = false), NULL);
    if (call.after)
        record_now_locked(RECORD(RELEASE, release, call.after), NULL);
    recorder_unlock();
    status = NEXT_LIKE(run)(count, queues, handle, PASS_WAITS(call));
    for (size_t i = 0; i < buffer->count; i++) {
        record_end(entries[i], status);
        if (buffer->uses[i].kernel && status == CL_SUCCESS)
            backlog_count_launch();
    }
    free(entries);
    return enqueue_end(&call, status);
}

void hook_command_buffers(cl_icd_dispatch *table)
{
    (void)table;
    WRAP_EXTENSION(clCreateCommandBufferKHR, create);
    WRAP_EXTENSION(clRetainCommandBufferKHR, retain);
    WRAP_EXTENSION(clReleaseCommandBufferKHR, release);
    WRAP_EXTENSION(clEnqueueCommandBufferKHR, run);
    WRAP_EXTENSION(clUpdateMutableCommandsKHR, update);
    /* The commands are replayed in order, which satisfies any barrier or sync point. */
    WRAP_EXTENSION(clCommandBarrierWithWaitListKHR, forward);
    WRAP_EXTENSION(clCommandNDRangeKernelKHR, store_launch);
    for (size_t i = 0; i < transfer_signature_count; i++)
        if (transfer_signatures[i].stored_name)
            wrap_extension((struct hook){.name = transfer_signatures[i].stored_name,
                                         .function = (any_function)store_transfer,
                                         .detail = &transfer_signatures[i]});
}
