#include "record/layer/live/launches.h"

#include "record/layer/live/client.h"
#include "record/layer/state/command.h"
#include "record/layer/state/patch_backlog.h"

#include <utlist.h>

struct patched_launch {
    cl_command_queue queue;
    struct kernel *kernel;
    cl_uint wait_count;
    const cl_event *waits;
    struct clr_range range;
    struct probe_site site;
};

/* The patch lock guards the buffers that patches have made. They stay until the program ends. */
static cl_mem *buffers;
static size_t buffer_count;

static cl_api_clEnqueueNDRangeKernel launch_recorded;

static struct reply *ask(struct patched_launch *launch, bool can_change)
{
    const struct function *function = launch->kernel->function;
    struct clr_arg *args = layer_allocate(function->count * sizeof *args);
    struct clr_record *record = RECORD(LAUNCH, launch, .kernel = function->id,
                                       .args = {function->count, args}, .range = launch->range);
    struct reply *replies;

    for (cl_uint i = 0; i < function->count; i++)
        args[i] = value_as_arg(&launch->kernel->values[i], i);
    record->command.queue = id_of(launch->queue, OBJECT_QUEUE);
    record->status = can_change ? CL_SUCCESS : CLR_NEVER_RETURNED;
    launch->site.device = queue_device(launch->queue);
    next.clGetKernelInfo(launch->kernel->object.handle, CL_KERNEL_CONTEXT, sizeof(cl_context),
                         &launch->site.context, NULL);
    replies = live_ask(record, launch->site);
    free(args);
    return replies;
}

bool live_allows_launch(cl_command_queue queue, struct kernel *kernel,
                        const struct clr_range *range)
{
    struct patched_launch launch = {.queue = queue, .kernel = kernel, .range = *range};
    struct reply *replies = ask(&launch, false);
    bool is_allowed = replies;

    replies_free(replies);
    return is_allowed;
}

static cl_int set_argument(struct kernel *kernel, cl_uint index, size_t size, const void *bytes)
{
    cl_int status = next.clSetKernelArg(kernel->object.handle, index, size, bytes);

    if (status == CL_SUCCESS)
        kernel_store_argument(kernel, index, size, bytes);
    return status;
}

static cl_mem new_buffer(const struct patched_launch *launch, const struct reply *reply,
                         cl_int *status)
{
    void *zeros = reply->head.size ? NULL : calloc(1, reply->head.number);
    cl_mem buffer =
        recorded.clCreateBuffer(launch->site.context, CL_MEM_COPY_HOST_PTR, reply->head.number,
                                reply->head.size ? reply->bytes : zeros, status);

    free(zeros);
    return buffer;
}

static cl_int add_buffer(const struct patched_launch *launch, const struct reply *reply)
{
    cl_int status;

    buffers = layer_resize(buffers, (buffer_count + 1) * sizeof(cl_mem));
    buffers[buffer_count++] = new_buffer(launch, reply, &status);
    return status;
}

/* Fills the program's own buffer by a copy, which does not block: the launch may wait for an event
 * that the program sets later. */
static cl_int load(const struct patched_launch *launch, const struct reply *reply)
{
    const struct value *value = &launch->kernel->values[reply->head.index];
    cl_int status;
    cl_mem staged = new_buffer(launch, reply, &status);
    cl_mem view =
        staged && value->form == CLR_ARG_POINTER
            ? recorded.clCreateBuffer(launch->site.context, CL_MEM_USE_HOST_PTR, reply->head.number,
                                      value->reference.handle, &status)
            : NULL;

    if (status == CL_SUCCESS)
        status = recorded.clEnqueueCopyBuffer(
            launch->queue, staged, view ? view : value->reference.handle, 0, 0, reply->head.number,
            launch->wait_count, launch->waits, NULL);
    if (status == CL_SUCCESS)
        status = recorded.clEnqueueBarrierWithWaitList(launch->queue, 0, NULL, NULL);
    if (view)
        recorded.clReleaseMemObject(view);
    if (staged)
        recorded.clReleaseMemObject(staged);
    return status;
}

static cl_int apply_reply(struct patched_launch *launch, const struct reply *reply)
{
    cl_uint index = (cl_uint)reply->head.index;

    switch (reply->head.kind) {
    case CLR_LIVE_RANGE:
        memcpy(&launch->range, reply->bytes, sizeof launch->range);
        return CL_SUCCESS;
    case CLR_LIVE_BYTES:
        return set_argument(launch->kernel, index, reply->head.size, reply->bytes);
    case CLR_LIVE_NO_POINTER:
        return set_argument(launch->kernel, index, reply->head.number, NULL);
    case CLR_LIVE_NEW_BUFFER:
        return add_buffer(launch, reply);
    case CLR_LIVE_BUFFER:
        return reply->head.number < buffer_count && buffers[reply->head.number]
                   ? set_argument(launch->kernel, index, sizeof(cl_mem),
                                  &buffers[reply->head.number])
                   : CL_INVALID_MEM_OBJECT;
    case CLR_LIVE_LOAD:
        return load(launch, reply);
    default:
        launch->kernel->function->is_never_patched = reply->head.number;
        return CL_SUCCESS;
    }
}

/* Nothing unsets an argument, and the handle of a released buffer must not reach the driver. */
static void restore(struct kernel *kernel, cl_uint index, const struct value *old)
{
    const void *handle = old->reference.handle;

    if (old->form == CLR_ARG_BYTES || old->form == CLR_ARG_NO_POINTER)
        set_argument(kernel, index, old->number,
                     old->form == CLR_ARG_BYTES ? value_bytes(old) : NULL);
    else if (old->form == CLR_ARG_OBJECT && value_object(old))
        set_argument(kernel, index, sizeof handle, &handle);
    else if (old->form == CLR_ARG_POINTER && value_object(old) &&
             next.clSetKernelArgSVMPointer(kernel->object.handle, index,
                                           (const char *)handle + old->reference.offset) ==
                 CL_SUCCESS)
        value_assign(&kernel->values[index], old->form, old->number, &old->reference);
    kernel->values[index].stale = old->stale;
}

static cl_int launch_patched(struct patched_launch *launch, cl_event *event)
{
    const struct clr_range *range = &launch->range;
    struct reply *replies;
    struct reply *reply;
    struct kernel *old = kernel_copy(launch->kernel);
    cl_int status;

    lock_take(&patch_lock);
    replies = ask(launch, true);
    status = replies ? CL_SUCCESS : CL_INVALID_KERNEL_ARGS;
    is_applying_patch = true;
    DL_FOREACH (replies, reply) {
        cl_int outcome = apply_reply(launch, reply);

        if (status == CL_SUCCESS)
            status = outcome;
    }
    is_applying_patch = false;
    lock_release(&patch_lock);
    if (status == CL_SUCCESS)
        status = launch_recorded(launch->queue, launch->kernel->object.handle,
                                 (cl_uint)range->dimensions, range->offset, range->global,
                                 range->local[0] ? range->local : NULL, launch->wait_count,
                                 launch->waits, event);
    DL_FOREACH (replies, reply)
        if (reply->head.kind == CLR_LIVE_BYTES || reply->head.kind == CLR_LIVE_NO_POINTER ||
            reply->head.kind == CLR_LIVE_BUFFER)
            restore(launch->kernel, (cl_uint)reply->head.index, &old->values[reply->head.index]);
    replies_free(replies);
    object_release(&old->object);
    return status;
}

static cl_int CL_API_CALL launch_range(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                                       const size_t *offset, const size_t *global,
                                       const size_t *local, WAITS)
{
    struct patched_launch launch = {.queue = queue,
                                    .kernel = object_find(handle, OBJECT_KERNEL),
                                    .wait_count = wait_count,
                                    .waits = waits};

    if (!launch.kernel || (launch.kernel->function->is_never_patched && !backlog_is_full()) ||
        !global || !id_of(queue, OBJECT_QUEUE) ||
        !range_of(dimensions, offset, global, local, &launch.range))
        return launch_recorded(queue, handle, dimensions, offset, global, local, wait_count, waits,
                               event);
    return launch_patched(&launch, event);
}

static cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel handle, WAITS)
{
    return launch_range(queue, handle, 1, NULL, &(size_t){1}, &(size_t){1}, wait_count, waits,
                        event);
}

void hook_live_launches(cl_icd_dispatch *table)
{
    launch_recorded = table->clEnqueueNDRangeKernel;
    table->clEnqueueNDRangeKernel = launch_range;
    table->clEnqueueTask = launch_task;
}
