#include "record/layer/calls/launches.h"

#include "record/layer/calls/values.h"
#include "record/layer/hooks/kernels.h"
#include "record/layer/state/calls.h"
#include "record/layer/state/kernels.h"
#include "record/layer/state/stamps.h"

static cl_api_clEnqueueNDRangeKernel launch_with_own_record;

/* A clSetKernelArg call that gets a record. */
struct set {
    const struct kernel *kernel; /* It is NULL unless the kernel has such an argument. */
    cl_uint index;
    size_t size;
    const void *bytes;
    bool can_be_implied;
    bool is_unread; /* The record has zeros, until the driver has accepted the size. */
    uint64_t object;
};

/* Only a size that the driver has accepted before, or that of a handle, is safe to read. */
static struct clr_call_value bytes_value(struct set *set)
{
    static const char zeros[CLR_MAX_VALUE_BYTES];
    const struct value *old = set->kernel ? &set->kernel->values[set->index] : NULL;
    enum param_role role = old ? set->kernel->function->params[set->index].role : PARAM_UNKNOWN;
    void *handle = NULL;

    if (set->size == sizeof handle && role != PARAM_NUMBER) {
        memcpy(&handle, set->bytes, sizeof handle);
        set->object = argument_object_id(role, handle);
    }
    if (set->object)
        return clr_list_value(&set->object, 1);
    if (role == PARAM_OBJECT) {
        set->can_be_implied = false;
        set->object = CLR_UNKNOWN_ID;
        return handle ? clr_list_value(&set->object, 1)
                      : clr_bytes_value(zeros, set->size < sizeof zeros ? set->size : 0);
    }
    if (set->size > sizeof zeros) {
        set->can_be_implied = false;
        return clr_number_value(1);
    }
    set->is_unread = !old || old->form != CLR_ARG_BYTES || old->number != set->size;
    return clr_bytes_value(set->is_unread ? zeros : set->bytes, set->size);
}

/* The value is the last thing in the record. */
static void fill_in(struct clr_spool_entry *entry, const struct set *set)
{
    size_t size = atomic_load_explicit(&entry->word, memory_order_relaxed) / CLR_ENTRY_TYPES;

    memcpy(entry->bytes + size - set->size, set->bytes, set->size);
}

static struct clr_spool_entry *begin_set(struct set *set, uint64_t kernel_id)
{
    struct clr_call_value values[] = {clr_number_value(kernel_id), clr_number_value(set->index),
                                      clr_number_value(set->size),
                                      set->bytes ? bytes_value(set) : clr_number_value(0)};
    struct clr_record record;
    struct clr_spool_entry *entry;

    record.kind = CLR_CALL;
    record.status = 0;
    record.call = (struct clr_call_record){.function = "clSetKernelArg",
                                           .values = {CLR_COUNT(values), values}};
    recorder_lock();
    recorder_start_locked();
    if (set->can_be_implied && !sets_admit_locked(set->kernel, set->index))
        sets_keep_locked();
    set->can_be_implied = set->can_be_implied && sets_admit_locked(set->kernel, set->index);
    /* Most of those that can be implied never reach the trace, and are not worth reading the clock.
     */
    record.stamp = (struct clr_stamp){.site = stamp_site_locked(),
                                      .time = set->can_be_implied ? 0 : stamp_time()};
    entry =
        set->can_be_implied ? record_undecided_locked(&record) : record_begin_locked(&record, NULL);
    if (entry && set->can_be_implied)
        sets_add_locked(entry, set->kernel, set->index);
    recorder_unlock();
    return entry;
}

static void end_set(const struct set *set, struct clr_spool_entry *entry, cl_int status)
{
    if (!set->can_be_implied)
        stamp_duration(entry);
    if (entry && set->is_unread && status == CL_SUCCESS)
        fill_in(entry, set);
    if (entry && set->can_be_implied && status != CL_SUCCESS) {
        recorder_lock();
        sets_withdraw_locked(set->index);
        recorder_unlock();
    }
    record_end(entry, set->can_be_implied && status == CL_SUCCESS ? CLR_UNDECIDED : status);
}

/* `refusal` is the status of a call that the driver has had already, or else CL_SUCCESS. */
__attribute__((noinline)) static cl_int
set_with_record(cl_kernel handle, cl_uint index, size_t size, const void *bytes, cl_int refusal)
{
    const struct kernel *kernel = object_find(handle, OBJECT_KERNEL);
    bool has_argument = kernel && index < kernel->function->count;
    struct set set = {.kernel = has_argument ? kernel : NULL,
                      .index = index,
                      .size = size,
                      .bytes = bytes,
                      .can_be_implied =
                          has_argument && size && has_one_thread() &&
                          (bytes || kernel->function->params[index].role != PARAM_OBJECT)};
    struct clr_spool_entry *entry =
        begin_set(&set, kernel ? kernel->object.id : handle_id(CLR_ROLE_KERNEL, handle));
    cl_int status = refusal ? refusal : recorded.clSetKernelArg(handle, index, size, bytes);

    end_set(&set, entry, status);
    return status;
}

/* Most sets change nothing. Those go straight to the driver, and are only counted. */
static cl_int CL_API_CALL set_argument(cl_kernel handle, cl_uint index, size_t size,
                                       const void *bytes)
{
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);
    cl_int status = CL_SUCCESS;

    if (kernel && index < kernel->function->count && changes_nothing(kernel, index, size, bytes)) {
        status = next.clSetKernelArg(handle, index, size, bytes);
        recorder_count_set();
        if (status == CL_SUCCESS)
            return status;
        record_refused_argument(kernel, index, size, bytes, status);
    }
    return set_with_record(handle, index, size, bytes, status);
}

static bool has_known_events(cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return !count && !events;
    for (cl_uint i = 0; i < count; i++)
        if (!id_of(events[i], OBJECT_EVENT))
            return false;
    return true;
}

static bool has_usual_range(cl_uint dimensions, const size_t *global, const size_t *local)
{
    if (dimensions < 1 || dimensions > 3 || !global)
        return false;
    for (cl_uint i = 0; local && i < dimensions; i++)
        if (!local[i])
            return false;
    return true;
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    struct thread *thread = &this_thread;
    cl_int status;

    if (thread->call || !has_one_thread() || !has_usual_range(dimensions, global, local) ||
        !object_find(queue, OBJECT_QUEUE) || !object_find(kernel, OBJECT_KERNEL) ||
        !has_known_events(wait_count, waits))
        return launch_with_own_record(queue, kernel, dimensions, offset, global, local, wait_count,
                                      waits, event);
    thread->is_in_short_launch = true;
    thread->launch_has_offset = offset;
    status = recorded.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                             wait_count, waits, event);
    thread->is_in_short_launch = false;
    return status;
}

void hook_launch_calls(cl_icd_dispatch *table)
{
    launch_with_own_record = table->clEnqueueNDRangeKernel;
    table->clEnqueueNDRangeKernel = launch;
    table->clSetKernelArg = set_argument;
}
