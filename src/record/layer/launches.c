/* A launch stores only what differs from its function's previous launch in the frame. */
#include "record/layer/enqueue.h"
#include "record/layer/kernels.h"
#include "trace/steps.h"

static bool same_value(const struct value *one, const struct value *other)
{
    if (one->form != other->form || one->number != other->number)
        return false;
    if (one->form == CLR_ARG_BYTES && one->number > sizeof one->small)
        return memcmp(one->large, other->large, one->number) == 0;
    return memcmp(one->small, other->small, sizeof one->small) == 0;
}

static bool can_step(const struct value *before, const struct value *after)
{
    return before->form == CLR_ARG_BYTES && after->form == CLR_ARG_BYTES &&
           before->number == after->number && clr_can_step(after->number);
}

static void note_stale_arguments_locked(const struct kernel *kernel)
{
    for (cl_uint i = 0; i < kernel->function->count; i++)
        if (kernel->values[i].stale)
            journal_note_locked(RECORD(STALE, stale, kernel->function->id, i), NULL);
}

void take_delta_locked(const struct kernel *kernel, const struct clr_range *range,
                       struct clr_launch_record *launch)
{
    struct function *function = kernel->function;
    bool restart;

    if (kernel->was_refused)
        note_stale_arguments_locked(kernel);
    restart = function->frame != journal_frame_locked();

    launch->kernel = function->id;
    launch->args.items = function->delta;
    for (cl_uint i = 0; i < function->count; i++) {
        const struct value *now = &kernel->values[i];
        struct value *before = &function->launched[i];
        struct clr_arg arg;

        if (!restart && same_value(before, now))
            continue;
        arg = value_arg(now, i);
        if (!restart && can_step(before, now)) {
            arg.form = CLR_ARG_STEP;
            arg.number = clr_step_between(before->small, now->small, now->number);
        }
        launch->args.items[launch->args.count++] = arg;
        value_assign(before, now->form, now->number, value_bytes(now));
    }
    if (restart || memcmp(&function->range, range, sizeof *range) != 0)
        launch->range = function->range = *range;
    function->frame = journal_frame_locked();
}

bool range_of(cl_uint dimensions, const size_t *offset, const size_t *global, const size_t *local,
              struct clr_range *range)
{
    *range = (struct clr_range){.dimensions = dimensions};
    for (cl_uint i = 0; i < dimensions && dimensions <= 3; i++) {
        range->global[i] = global ? global[i] : 0;
        range->local[i] = local ? local[i] : 0;
        range->offset[i] = offset ? offset[i] : 0;
    }
    return dimensions >= 1 && dimensions <= 3;
}

static void begin_launch(struct enqueue *call, cl_kernel handle, const struct clr_range *range)
{
    struct clr_record record = {.kind = CLR_LAUNCH};

    call->use.kernel = object_find(handle, OBJECT_KERNEL);
    enqueue_lock(call);
    if (call->use.kernel && !call->skipped)
        take_delta_locked(call->use.kernel, range, &record.launch);
    enqueue_commit(call, &record, NULL);
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 WAITS)
{
    struct enqueue call = ENQUEUE(queue, wait_count, waits, event);
    struct clr_range range;

    if (!range_of(dimensions, offset, global, local, &range))
        return journal_name_call("clEnqueueNDRangeKernel",
                                 next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset,
                                                             global, local, PASS_WAITS(call)));
    begin_launch(&call, kernel, &range);
    return enqueue_end(&call, next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                          local, PASS_WAITS(call)));
}

static cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel kernel, WAITS)
{
    struct enqueue call = ENQUEUE(queue, wait_count, waits, event);

    begin_launch(&call, kernel, &(struct clr_range){.dimensions = 1, .global = {1}, .local = {1}});
    return enqueue_end(&call, next.clEnqueueTask(queue, kernel, PASS_WAITS(call)));
}

void hook_launches(cl_icd_dispatch *table)
{
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueTask = launch_task;
}
