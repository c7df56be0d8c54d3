#include "replay/engine/calls/outcomes.h"

#include "graph/calls/expectations.h"
#include "replay/engine/calls/answers.h"
#include "replay/engine/calls/arguments.h"
#include "replay/engine/calls/new_memory.h"

#include <CL/cl_ext.h>

enum { FIRST_VENDOR_FLAG = 1 << 13, FIRST_QUEUE_HINT = 0x1096 };

void clr_compare_status(const struct clr_call_state *state, struct clr_deviation about,
                        cl_int status, cl_int recorded)
{
    g_autofree char *value = NULL;
    g_autofree char *expected = NULL;

    if (status == recorded || about.strictness == CLR_MAY_VARY)
        return;
    value = g_strdup(clr_status_text(status));
    expected = g_strdup(clr_status_text(recorded));
    about.value = value;
    about.recorded = expected;
    state->replay->take_deviation(state->replay->context, &about);
}

static void skip(struct clr_call_state *state, uint64_t id)
{
    if (id)
        clr_live_add(&state->objects, id, CLR_ROLE_NOTHING, NULL)->is_skipped = true;
}

static void skip_what_it_makes(struct clr_call_state *state, const struct clr_call *call)
{
    int kernels = clr_parameter_index(call->function, CLR_ROLE_KERNELS_OUT);

    if (call->made && call->function->result == CLR_ROLE_POINTER)
        clr_live_add(&state->regions, call->made, CLR_ROLE_NOTHING, NULL)->is_skipped = true;
    else
        skip(state, call->made);
    skip(state, call->event);
    for (size_t i = 0; kernels >= 0 && i < clr_value_length(&call->results[kernels]); i++)
        skip(state, call->results[kernels].items[i]);
}

static void keep_result(struct clr_call_state *state, const struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    const struct clr_function *function = call->function;
    const struct clr_live *parent = clr_live_find(&state->objects, call->values[0].number);
    bool inherits_flag = function->roles[0] == CLR_ROLE_MEMORY && parent && parent->has_added_flag;
    int pitches = clr_parameter_index(function, CLR_ROLE_SIZE_OUT);
    struct clr_live *live = clr_live_find(&state->objects, call->made);

    /* The callback of a link has had its program already. */
    if (live)
        return;
    live = clr_live_add(function->result == CLR_ROLE_POINTER ? &state->regions : &state->objects,
                        call->made, function->result, invocation->result);
    live->has_added_flag = invocation->added_flag || inherits_flag;
    state->replay->has_filled |= clr_makes_empty_memory(call);
    if (pitches >= 0 && invocation->words[pitches])
        live->row_pitch = *(const size_t *)invocation->words[pitches];
    if (pitches >= 0 && invocation->words[pitches + 1])
        live->slice_pitch = *(const size_t *)invocation->words[pitches + 1];
    if (call->memory && clr_memory_is_allocation(call->memory)) {
        live->size = call->memory->size;
        live->recorded_address = call->memory->offset;
        clr_pointers_add(&state->pointers, live->recorded_address, live->handle, live->size);
    }
}

/* Drivers list a program's kernels in orders of their own. */
static void keep_kernels(struct clr_call_state *state, const struct clr_invocation *invocation,
                         size_t index)
{
    const struct clr_call *call = invocation->call;
    const cl_kernel *kernels = (const cl_kernel *)invocation->words[index];
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (size_t i = 0; i < invocation->words[index - 1] && kernels[i]; i++) {
        size_t size = 0;
        char *name;

        clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
        name = g_malloc0(size + 1);
        clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, size, name, NULL);
        g_hash_table_insert(by_name, name, kernels[i]);
    }
    for (size_t i = 0; i < clr_value_length(&call->results[index]); i++) {
        cl_kernel kernel = g_hash_table_lookup(by_name, call->kernel_names[i]);

        if (kernel)
            clr_live_add(&state->objects, call->results[index].items[i], CLR_ROLE_KERNEL, kernel);
    }
}

/* The device itself stands for the parts that it does not give. */
static void keep_sub_devices(struct clr_call_state *state, const struct clr_invocation *invocation)
{
    int index = clr_parameter_index(invocation->call->function, CLR_ROLE_DEVICES_OUT);
    const struct clr_call_value *ids = &invocation->call->results[index];
    const cl_device_id *parts = (const cl_device_id *)invocation->words[index];
    bool had_shared = state->devices.has_shared;

    for (size_t i = 0; i < clr_value_length(ids); i++) {
        bool is_made = invocation->address && invocation->status == CL_SUCCESS && parts &&
                       i < invocation->words[index - 1] && parts[i];

        clr_device_map_add(
            &state->devices, ids->items[i],
            (struct clr_stand_in){.handle = is_made ? parts[i] : (cl_device_id)invocation->words[0],
                                  .is_shared = !is_made});
    }
    if (state->devices.has_shared && !had_shared)
        state->replay->device->note(
            "this device does not split as the recorded one did, so it stands for its sub-devices");
}

static void keep_sync_point(struct clr_call_state *state, const struct clr_invocation *invocation,
                            size_t index)
{
    const struct clr_call *call = invocation->call;
    struct clr_live *buffer = clr_live_find(&state->objects, call->values[0].number);

    if (!buffer)
        return;
    if (!buffer->sync_points)
        buffer->sync_points = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(buffer->sync_points, GSIZE_TO_POINTER(call->results[index].number),
                        GUINT_TO_POINTER(*(const cl_uint *)invocation->words[index]));
}

static void take_outputs(struct clr_call_state *state, const struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;

    for (size_t i = 0; i < CLR_MAX_ARGUMENTS && call->function->roles[i]; i++) {
        enum clr_role role = call->function->roles[i];

        if (!clr_role_is_recorded_output(role) || !invocation->words[i])
            continue;
        if (role == CLR_ROLE_KERNELS_OUT)
            keep_kernels(state, invocation, i);
        else if (role == CLR_ROLE_NEW_SYNC_POINT)
            keep_sync_point(state, invocation, i);
        else if (role == CLR_ROLE_NEW_COMMAND && call->results[i].number)
            clr_live_add(&state->objects, call->results[i].number, role,
                         *(void *const *)invocation->words[i]);
        else if (!clr_compare_result(state, invocation, i))
            return;
    }
}

static void count_references(struct clr_call_state *state, const struct clr_call *call)
{
    struct clr_live *live = call->function->roles[0] == CLR_ROLE_MEMORY
                                ? clr_live_find(&state->objects, call->values[0].number)
                                : NULL;

    if (live && call->function->effect == CLR_RETAINS)
        live->references++;
    else if (live && live->references)
        live->references--;
}

static void take_success(struct clr_call_state *state, const struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    enum clr_effect effect = call->function->effect;

    if (call->event && clr_argument_pointer(invocation, CLR_ROLE_NEW_EVENT))
        clr_live_add(&state->objects, call->event, CLR_ROLE_EVENT,
                     *(cl_event *)clr_argument_pointer(invocation, CLR_ROLE_NEW_EVENT));
    if (effect == CLR_RETAINS || effect == CLR_RELEASES)
        count_references(state, call);
    else if (effect < CLR_ENQUEUES && effect != CLR_SETS_ARGUMENT)
        take_outputs(state, invocation);
}

static bool has_vendor_properties(const struct clr_call *call)
{
    const struct clr_call_value *list = clr_call_value_of(call, CLR_ROLE_PROPERTIES);

    for (size_t i = 0; i < clr_value_length(list); i += 2)
        if (list->items[i] >= FIRST_QUEUE_HINT && call->function->result != CLR_ROLE_SAMPLER)
            return true;
    return clr_call_value_of(call, CLR_ROLE_MEMORY_FLAGS)->number >= FIRST_VENDOR_FLAG;
}

/* Whether a driver may refuse this because it is optional. The portable replay does without. */
static bool is_optional(const struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    const struct clr_function *function = call->function;

    return invocation->status == CL_INVALID_QUEUE_PROPERTIES || has_vendor_properties(call) ||
           function->roles[3] == CLR_ROLE_EXEC_INFO ||
           function->roles[1] == CLR_ROLE_NATIVE_FUNCTION ||
           function->result == CLR_ROLE_COMMAND_BUFFER ||
           function->roles[0] == CLR_ROLE_CONTEXT_PROPERTIES ||
           (function->version >= 20 && invocation->status == CL_INVALID_OPERATION);
}

int clr_fail_refused(struct clr_device *device, const struct clr_function *function, cl_int status,
                     struct clr_error *err)
{
    g_autofree char *place = clr_progress_describe(device->progress);

    device->failed = true;
    device->refused_call = function->name;
    device->refusal = status;
    return clr_fail(err, CLR_CANNOT_RUN, "%s: the driver refused the call with %s", place,
                    clr_status_text(status));
}

/* Later calls stand on what the driver has refused. */
static int refuse(struct clr_call_state *state, const struct clr_invocation *invocation,
                  struct clr_error *err)
{
    state->replay->needs_portable = !state->is_own_driver && is_optional(invocation);
    return clr_fail_refused(state->replay->device, invocation->call->function, invocation->status,
                            err);
}

/* A driver may refuse a command that waits for a failed event, or take it and let it fail. NVIDIA's
 * does either, as the timing has it. */
static bool may_be_refused(const struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    const cl_event *waits = clr_argument_pointer(invocation, CLR_ROLE_WAITS);
    size_t count = clr_value_length(clr_call_value_of(call, CLR_ROLE_WAITS));

    if (!waits || !clr_function_enqueues(call->function) || clr_call_is_blocking(call))
        return false;
    for (size_t i = 0; i < count; i++) {
        cl_int status = CL_COMPLETE;

        if (waits[i])
            clGetEventInfo(waits[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                           NULL);
        if (status < 0)
            return true;
    }
    return false;
}

static int conclude(struct clr_call_state *state, const struct clr_invocation *invocation,
                    struct clr_error *err)
{
    const struct clr_call *call = invocation->call;
    enum clr_effect effect = call->function->effect;
    bool can_do_without = effect == CLR_DESCRIBES_MACHINE || effect == CLR_ASKS ||
                          effect == CLR_SPLITS_DEVICE || effect == CLR_RETAINS ||
                          effect == CLR_RELEASES || call->has_failed_build;

    if (effect == CLR_SPLITS_DEVICE && call->status == CL_SUCCESS)
        keep_sub_devices(state, invocation);
    if (!invocation->address ||
        (invocation->status != call->status && state->replay->survey->has_failed_events &&
         may_be_refused(invocation))) {
        skip_what_it_makes(state, call);
        return 0;
    }
    if (invocation->status != CL_SUCCESS && call->status == CL_SUCCESS && !can_do_without)
        return refuse(state, invocation, err);
    if (call->made && invocation->result && call->function->result != CLR_ROLE_STATUS)
        keep_result(state, invocation);
    else if (call->made)
        skip(state, call->made);
    if (invocation->status == CL_SUCCESS && call->status >= 0)
        take_success(state, invocation);
    if (invocation->status != call->status && !clr_depends_on_stand_ins(state, call))
        clr_compare_status(state,
                           (struct clr_deviation){.call = call,
                                                  .aspect = "status",
                                                  .strictness = clr_status_strictness(call)},
                           invocation->status, call->status);
    return clr_device_check_completion(state->replay->device, invocation->finish_status, err);
}

int clr_conclude_call(struct clr_call_state *state, struct clr_invocation *invocation,
                      struct clr_error *err)
{
    int status = conclude(state, invocation, err);

    invocation->finish_status = CL_SUCCESS;
    if (invocation->zeros.pages)
        clr_array_free(&state->arrays, &invocation->zeros);
    if (invocation->blocks->len)
        g_ptr_array_set_size(invocation->blocks, 0);
    g_clear_pointer(&invocation->call, clr_call_unref);
    return status;
}
