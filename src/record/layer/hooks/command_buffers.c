#include "record/layer/hooks/command_buffers.h"

#include "record/layer/hooks/intercept.h"
#include "record/layer/live/launches.h"

#include <utlist.h>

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
    struct use *uses; /* of each of those */
    struct held *held;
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

const uintptr_t *command_words(const void *buffer)
{
    const struct command_buffer *known = object_find(buffer, OBJECT_COMMAND_BUFFER);

    return intercepted_words() + (known && known->has_properties ? 3 : 2);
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

cl_int command_store(const void *buffer, const struct stored_command *command, struct use use)
{
    struct command_buffer *known = object_find(buffer, OBJECT_COMMAND_BUFFER);
    cl_int status;

    if (known && use.kernel && recorder_options->patched &&
        !live_allows_launch(known->queue, (struct kernel *)use.kernel,
                            &command->record.launch.range))
        return CL_INVALID_KERNEL_ARGS;
    status = forward_for_status();
    if (status != CL_SUCCESS || !known)
        return record_call_name(intercepted_name(), status);
    keep(known, command, use);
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
        return record_call_name(intercepted_name(), forward_for_status());
    entries = layer_allocate(buffer->count * sizeof *entries);
    call.handle = count && queues ? queues[0] : buffer->queue;
    call.uses = buffer->uses;
    call.use_count = buffer->count;
    enqueue_lock(&call);
    recorder_lock();
    for (size_t i = 0; call.queue && !call.skipped && i < buffer->count; i++)
        entries[i] = record_command_locked(&call, buffer, i);
    enqueue_record_locked(&call, RECORD(MARKER, marker, .barrier = false), NULL);
    if (call.after)
        record_now_locked(RECORD(RELEASE, release, call.after), NULL);
    recorder_unlock();
    status = NEXT_LIKE(run)(count, queues, handle, PASS_WAITS(call));
    for (size_t i = 0; i < buffer->count; i++)
        record_end(entries[i], status);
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
}
