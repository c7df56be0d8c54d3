/* Kernel launches. */
#include "record/layer/hooks/enqueue.h"
#include "record/layer/state/calls.h"
#include "record/layer/state/patch_backlog.h"
#include "record/layer/state/stamps.h"

static void begin_launch(struct enqueue *call, cl_kernel handle, const struct clr_range *range)
{
    struct clr_record record = {.kind = CLR_LAUNCH};

    call->use.kernel = object_find(handle, OBJECT_KERNEL);
    enqueue_lock(call);
    recorder_lock();
    call_store_locked();
    if (this_thread.is_in_short_launch && call->use.kernel) {
        record.launch.object = call->use.kernel->object.id;
        record.launch.sets = sets_imply_locked(call->use.kernel);
        record.launch.has_offset = this_thread.launch_has_offset;
    }
    /* Any other launch has a `call` record for its stamp. */
    if (record.launch.object || (!records_calls && !call->skipped))
        record.stamp = (struct clr_stamp){.site = stamp_site_locked(), .time = stamp_time()};
    if (call->use.kernel && !call->skipped)
        take_delta_locked(call->use.kernel, range, &record.launch);
    enqueue_record_locked(call, &record, NULL);
    recorder_unlock();
}

static cl_int end_launch(struct enqueue *call, cl_int status)
{
    stamp_duration(call->entry);
    if (recorder_options->patched && status == CL_SUCCESS)
        backlog_count_launch();
    return enqueue_end(call, status);
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 WAITS)
{
    struct enqueue call = ENQUEUE(queue);
    struct clr_range range;

    if (!range_of(dimensions, offset, global, local, &range)) {
        call_store();
        return record_call_name("clEnqueueNDRangeKernel",
                                next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset,
                                                            global, local, PASS_WAITS(call)));
    }
    begin_launch(&call, kernel, &range);
    return end_launch(&call, next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                         local, PASS_WAITS(call)));
}

static cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel kernel, WAITS)
{
    struct enqueue call = ENQUEUE(queue);

    begin_launch(&call, kernel, &(struct clr_range){.dimensions = 1, .global = {1}, .local = {1}});
    return end_launch(&call, next.clEnqueueTask(queue, kernel, PASS_WAITS(call)));
}

void hook_launches(cl_icd_dispatch *table)
{
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueTask = launch_task;
}
