#include "record/layer/tuned/launches.h"

#include "record/layer/hooks/intercept.h"
#include "record/layer/state/command.h"
#include "record/layer/tuned/questions.h"
#include "record/layer/tuned/sizes.h"
#include "record/layer/tuned/twins.h"

static cl_int enqueue_changed(const struct tuned_launch *launch, cl_kernel kernel,
                              const struct clr_range *range)
{
    bool has_offset = range->offset[0] || range->offset[1] || range->offset[2];

    return next.clEnqueueNDRangeKernel(launch->handle, kernel, (cl_uint)range->dimensions,
                                       has_offset ? range->offset : NULL, range->global,
                                       range->local[0] ? range->local : NULL, PASS_WAITS(*launch));
}

/* The program's kernel gets the changed arguments, and then its own back. */
static cl_int launch_own_kernel(const struct tuned_launch *launch, const struct changes *changes)
{
    const struct argument *changed = changes->arguments.items;
    const struct kernel *kernel = launch->kernel;
    cl_device_id device = launch->queue->device;
    cl_int status = CL_SUCCESS;

    for (size_t i = 0; i < changes->arguments.count && status == CL_SUCCESS; i++)
        status =
            set_driver_argument(kernel->object.handle, device, changed[i].index, &changed[i].value);
    if (status == CL_SUCCESS)
        status = enqueue_changed(launch, kernel->object.handle, &changes->range);
    for (size_t i = 0; i < changes->arguments.count; i++)
        set_driver_argument(kernel->object.handle, device, changed[i].index,
                            &kernel->values[changed[i].index]);
    return status;
}

static cl_int launch_twin(const struct tuned_launch *launch, const struct changes *changes)
{
    struct twin *twin = changes->twin;
    cl_int status;

    if (!twin->handle)
        return twin->failure;
    /* The twin lacks what clSetKernelExecInfo has given the program's kernel. */
    if (launch->kernel->follows_pointers)
        return CL_INVALID_KERNEL;
    status = twin_take_arguments(twin, launch, &changes->arguments);
    return status == CL_SUCCESS ? enqueue_changed(launch, twin->handle, &changes->range) : status;
}

/* Returns false if the launch is still to be made, as the program gave it. */
static bool launch_tuned(const struct tuned_launch *launch, struct tuning *tuning)
{
    struct tuned_size *size;
    struct changes *changes;
    cl_int status = CL_INVALID_OPERATION;

    lock_take(&tuning->lock);
    size = choose_size(launch, tuning);
    changes = size ? changes_of(launch, tuning, size) : NULL;
    if (changes && !changes->is_refused) {
        status = changes->twin ? launch_twin(launch, changes) : launch_own_kernel(launch, changes);
        if (status != CL_SUCCESS && !changes->has_failed)
            tell_of_failure(launch, (size_t)(size - tuning->sizes), status,
                            launch->kernel->follows_pointers && changes->twin
                                ? "the program calls clSetKernelExecInfo for it"
                            : changes->twin ? changes->twin->log
                                            : NULL);
        changes->has_failed |= status != CL_SUCCESS;
    }
    if (tuning->has_parts)
        mark_memory(launch->kernel, status == CL_SUCCESS ? size : NULL);
    lock_release(&tuning->lock);
    return status == CL_SUCCESS;
}

static cl_int CL_API_CALL launch_range(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                                       const size_t *offset, const size_t *global,
                                       const size_t *local, WAITS)
{
    struct tuned_launch launch = ENQUEUE(queue);
    struct tuning *tuning = NULL;

    launch.kernel = object_find(handle, OBJECT_KERNEL);
    if (launch.kernel && !launch.kernel->function->is_never_patched && global &&
        (launch.queue = object_find(queue, OBJECT_QUEUE)) &&
        range_of(dimensions, offset, global, local, &launch.range))
        tuning = tuning_of(&launch);
    if (tuning && tuning->count && launch_tuned(&launch, tuning))
        return CL_SUCCESS;
    return next.clEnqueueNDRangeKernel(queue, handle, dimensions, offset, global, local, wait_count,
                                       waits, event);
}

static cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel handle, WAITS)
{
    return launch_range(queue, handle, 1, NULL, &(size_t){1}, &(size_t){1}, wait_count, waits,
                        event);
}

/* Most sets change nothing. To spare the driver those pays for the layer's own work. */
static cl_int CL_API_CALL set_argument(cl_kernel handle, cl_uint index, size_t size,
                                       const void *bytes)
{
    const struct kernel *kernel = object_find(handle, OBJECT_KERNEL);

    if (kernel && index < kernel->function->count && changes_nothing(kernel, index, size, bytes))
        return CL_SUCCESS;
    return recorded.clSetKernelArg(handle, index, size, bytes);
}

/* The layer cannot pass such a value on to a twin, and must not take the older one for it. */
static cl_int CL_API_CALL set_unknown_argument(cl_kernel handle, cl_uint index)
{
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);

    if (kernel && index < kernel->function->count)
        value_assign(&kernel->values[index], CLR_ARG_UNRECORDED, 0, NULL);
    return forward_for_status();
}

static cl_int CL_API_CALL release_kernel(cl_kernel handle)
{
    cl_int status = recorded.clReleaseKernel(handle);

    release_orphans();
    return status;
}

static cl_int CL_API_CALL release_program(cl_program handle)
{
    cl_int status = recorded.clReleaseProgram(handle);

    release_orphans();
    return status;
}

void hook_tuned_launches(cl_icd_dispatch *table)
{
    table->clFlush = next.clFlush;
    table->clFinish = next.clFinish;
    table->clRetainEvent = next.clRetainEvent;
    table->clReleaseEvent = next.clReleaseEvent;
    table->clEnqueueNDRangeKernel = launch_range;
    table->clEnqueueTask = launch_task;
    table->clSetKernelArg = set_argument;
    table->clReleaseKernel = release_kernel;
    table->clReleaseProgram = release_program;
    WRAP_EXTENSION(clSetKernelArgDevicePointerEXT, set_unknown_argument);
    WRAP_EXTENSION(clSetKernelArgSVMPointerARM, set_unknown_argument);
}
