#include "replay/engine/calls/direct_launches.h"

#include "replay/engine/calls/outcomes.h"

enum { ARGUMENT, OFFSET, GLOBAL, LOCAL, WAITS, MAX_WAITS = CLR_PAGE / sizeof(cl_event) };

/* As any list that the driver gets, this copy ends at a guard page. */
static void *guarded(struct clr_call_state *state, size_t index, const void *bytes, size_t size)
{
    return memcpy(clr_array_tail(&state->direct.arrays[index], size), bytes, size);
}

static bool is_ready(struct clr_call_state *state)
{
    if (state->direct.launch)
        return true;
    for (size_t i = 0; i < CLR_COUNT(state->direct.arrays); i++)
        if (!clr_array_new(&state->arrays, CLR_PAGE, false, &state->direct.arrays[i]))
            return false;
    state->direct.set = clr_function_find("clSetKernelArg");
    state->direct.launch = clr_function_find("clEnqueueNDRangeKernel");
    return true;
}

static bool can_set(struct clr_call_state *state, const struct clr_value *value)
{
    if (value->kind == CLR_VALUE_MEMORY || value->kind == CLR_VALUE_SAMPLER)
        return clr_live_handle(&state->objects, value->object->id);
    return value->kind == CLR_VALUE_LOCAL ||
           (value->kind == CLR_VALUE_BYTES && value->size <= CLR_PAGE);
}

static cl_int set_argument(struct clr_call_state *state, cl_kernel kernel, cl_uint index,
                           const struct clr_value *value)
{
    void *handle;

    if (value->kind == CLR_VALUE_LOCAL)
        return clSetKernelArg(kernel, index, value->size, NULL);
    if (value->kind == CLR_VALUE_BYTES)
        return clSetKernelArg(kernel, index, value->size,
                              guarded(state, ARGUMENT, clr_value_bytes(value), value->size));
    handle = clr_live_handle(&state->objects, value->object->id);
    return clSetKernelArg(kernel, index, sizeof handle,
                          guarded(state, ARGUMENT, &handle, sizeof handle));
}

/* Returns NULL if one of the events is missing. */
static cl_event *list_waits(struct clr_call_state *state, const struct clr_numbers *ids)
{
    cl_event *events = clr_array_tail(&state->direct.arrays[WAITS], ids->count * sizeof(cl_event));

    for (size_t i = 0; i < ids->count; i++) {
        events[i] = clr_live_handle(&state->objects, ids->items[i]);
        if (!events[i])
            return NULL;
    }
    return events;
}

static cl_int enqueue(struct clr_call_state *state, const struct clr_plain_launch *launch,
                      cl_command_queue queue, cl_kernel kernel, const cl_event *waits)
{
    const struct clr_record *record = launch->record;
    const struct clr_range *range = launch->range;
    size_t size = range->dimensions * sizeof *range->global;
    cl_event event = NULL;
    cl_int status = clEnqueueNDRangeKernel(
        queue, kernel, (cl_uint)range->dimensions,
        record->launch.has_offset ? guarded(state, OFFSET, range->offset, size) : NULL,
        guarded(state, GLOBAL, range->global, size),
        range->local[0] ? guarded(state, LOCAL, range->local, size) : NULL,
        (cl_uint)record->command.waits.count, record->command.waits.count ? waits : NULL,
        record->command.event ? &event : NULL);

    if (event)
        clr_live_add(&state->objects, record->command.event, CLR_ROLE_EVENT, event);
    return status;
}

enum clr_direct_outcome clr_launch_directly(void *context, const struct clr_plain_launch *launch,
                                            struct clr_error *err)
{
    struct clr_call_state *state = context;
    struct clr_progress *progress = state->replay->device->progress;
    const struct clr_record *record = launch->record;
    cl_command_queue queue = clr_live_handle(&state->objects, record->command.queue);
    cl_kernel kernel = clr_live_handle(&state->objects, record->launch.object);
    const struct clr_function *function;
    const cl_event *waits;
    cl_int status = CL_SUCCESS;

    if (!queue || !kernel || record->command.waits.count > MAX_WAITS || !is_ready(state) ||
        clr_has_pointers(&state->pointers) || !(waits = list_waits(state, &record->command.waits)))
        return CLR_DIRECT_DECLINED;
    if (record->command.waits.count && state->replay->survey->has_failed_events)
        return CLR_DIRECT_DECLINED;
    for (uint64_t rest = record->launch.sets; rest; rest &= rest - 1)
        if (!can_set(state, &launch->args[__builtin_ctzll(rest)]))
            return CLR_DIRECT_DECLINED;
    function = state->direct.set;
    clr_progress_show_call(progress, function, launch->record_number, NULL, 0);
    for (uint64_t rest = record->launch.sets; rest && status == CL_SUCCESS; rest &= rest - 1) {
        cl_uint index = (cl_uint)__builtin_ctzll(rest);

        progress->set_arg_calls++;
        status = set_argument(state, kernel, index, &launch->args[index]);
    }
    if (status == CL_SUCCESS) {
        function = state->direct.launch;
        clr_progress_show_call(progress, function, launch->record_number, launch->kernel,
                               launch->number);
        progress->launches++;
        state->unfinished++;
        status = enqueue(state, launch, queue, kernel, waits);
    }
    if (status == CL_SUCCESS)
        return CLR_DIRECT_DONE;
    clr_fail_refused(state->replay->device, function, status, err);
    return CLR_DIRECT_FAILED;
}
