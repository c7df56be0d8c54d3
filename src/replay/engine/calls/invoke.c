#include "replay/engine/calls/invoke.h"

#include "graph/calls/expectations.h"
#include "replay/engine/calls/arguments.h"
#include "replay/engine/calls/command_buffers.h"
#include "replay/engine/calls/new_memory.h"

#include <malloc.h>

enum {
    PERTURB_BYTE = 0x5a,
    LARGE = 128 << 10,
    QUICK_POLLS = 1000,
    POLL_MICROSECONDS = 50,
};

struct clr_invocation *clr_invocation_new(void)
{
    struct clr_invocation *invocation = g_new0(struct clr_invocation, 1);

    invocation->blocks = g_ptr_array_new_with_free_func(g_free);
    return invocation;
}

void clr_perturb_memory(bool is_on)
{
    mallopt(M_PERTURB, is_on ? PERTURB_BYTE : 0);
}

static bool is_idle_program(const struct clr_call_state *state, const struct clr_call *call)
{
    return state->replay->skips_idle_programs && call->made &&
           g_hash_table_contains(state->replay->survey->idle_programs,
                                 GSIZE_TO_POINTER(call->made));
}

/* Another device might run a command that this one had no room for, and so change memory. */
static bool is_refused_for_room(const struct clr_call_state *state, const struct clr_call *call)
{
    return call->status < 0 && !state->is_own_driver && clr_function_enqueues(call->function) &&
           clr_status_strictness(call) != CLR_EVERYWHERE;
}

/* A device of the recorded type may be missing here, or there may be more of them. */
static void name_devices(struct clr_call_state *state, struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    g_autofree cl_device_id *handles = g_new0(cl_device_id, call->devices.count + 1);
    size_t count = clr_device_map_list(&state->devices, call->devices, handles);
    uintptr_t *words = invocation->words;

    if (clr_platform_has_just(&state->devices, words[1], handles, count))
        return;
    memmove(&words[3], &words[2], 3 * sizeof *words);
    words[1] = count;
    words[2] = (uintptr_t)handles;
    g_ptr_array_add(invocation->blocks, g_steal_pointer(&handles));
    invocation->names_devices = true;
    invocation->address =
        clr_driver_function(&state->functions, clr_function_find("clCreateContext"));
}

static size_t ask_size(const struct clr_invocation *invocation, int answer)
{
    uintptr_t words[CLR_MAX_ARGUMENTS];
    size_t size = 0;

    memcpy(words, invocation->words, sizeof words);
    words[answer - 1] = words[answer] = 0;
    words[answer + 1] = (uintptr_t)&size;
    clr_call_with_words(invocation->address, words);
    return size;
}

static void give_room_for_binaries(struct clr_invocation *invocation, int answer)
{
    size_t count = invocation->words[answer - 1] / sizeof(void *);
    g_autofree size_t *sizes = g_new0(size_t, count + 1);
    void **binaries = (void **)invocation->words[answer];

    clGetProgramInfo((cl_program)invocation->words[0], CL_PROGRAM_BINARY_SIZES,
                     count * sizeof *sizes, sizes, NULL);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(invocation->blocks, binaries[i] = g_try_malloc(sizes[i] + 1));
}

/* The program asked how long the answer was, and gave that much room. Here it may be longer. */
static void prepare_query(struct clr_call_state *state, struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    const struct clr_query *query = clr_query_find(clr_call_value_of(call, CLR_ROLE_QUERY)->number);
    int answer = clr_parameter_index(call->function, CLR_ROLE_ANSWER);
    size_t size;

    invocation->repeats = clr_call_saw_completion(call);
    if (!query || !invocation->words[answer] || call->function->roles[0] == CLR_ROLE_EVENT)
        return;
    if (call->status == CL_SUCCESS && !clr_answer_size(query) && query->size != CLR_EVERYWHERE) {
        size = ask_size(invocation, answer);
        if (size > invocation->words[answer - 1] &&
            clr_argument_room(state, invocation, (size_t)answer, size))
            invocation->words[answer - 1] = size;
    }
    if (query->number == CL_PROGRAM_BINARIES && invocation->words[answer])
        give_room_for_binaries(invocation, answer);
}

/* Another device may have more kernels in the same source. */
static void give_room_for_kernels(struct clr_call_state *state, struct clr_invocation *invocation)
{
    size_t count = 0;

    if (!state->is_own_driver)
        clGetProgramInfo((cl_program)invocation->words[0], CL_PROGRAM_NUM_KERNELS, sizeof count,
                         &count, NULL);
    if (count > invocation->words[1] &&
        clr_argument_room(state, invocation, 2, count * sizeof(cl_kernel)))
        invocation->words[1] = count;
}

static void adapt(struct clr_call_state *state, struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    const struct clr_function *function = call->function;

    if (function->effect == CLR_ASKS)
        prepare_query(state, invocation);
    else if (function->effect == CLR_MAKES_CONTEXT && function->roles[1] == CLR_ROLE_DEVICE_TYPE &&
             call->devices.count)
        name_devices(state, invocation);
    else if (function->roles[2] == CLR_ROLE_KERNELS_OUT && invocation->words[2] && !call->status)
        give_room_for_kernels(state, invocation);
    else if (function->roles[2] == CLR_ROLE_LATER_PROPERTIES &&
             !state->functions.takes_later_properties)
        invocation->left_out = 2;
    else if (clr_makes_empty_memory(call))
        clr_offer_zeros(state, invocation);
}

static void offer_stand_in(struct clr_call_state *state, struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;

    if (call->status < 0 || call->function->effect == CLR_ASKS ||
        !clr_stands_in_for(&state->functions, call->function))
        return;
    invocation->has_stand_in = true;
    invocation->address = invocation;
    if (call->function->result == CLR_ROLE_COMMAND_BUFFER && !state->lacks_command_buffers)
        state->replay->device->note(
            "this device lacks command buffers, so their commands are enqueued one by one");
    state->lacks_command_buffers = true;
    clr_keep_memory_for_command(state, invocation);
}

int clr_invocation_prepare(struct clr_call_state *state, struct clr_invocation *invocation,
                           struct clr_call *call, struct clr_error *err)
{
    enum clr_effect effect = call->function->effect;
    enum clr_preparation outcome;

    invocation->call = clr_call_ref(call);
    invocation->address = NULL;
    invocation->left_out = CLR_MAX_ARGUMENTS;
    invocation->repeats = invocation->added_flag = invocation->names_devices =
        invocation->has_stand_in = false;
    if (is_idle_program(state, call) || is_refused_for_room(state, call))
        return 0;
    outcome = clr_prepare_arguments(state, invocation);
    if (outcome == CLR_OUT_OF_MEMORY)
        return clr_fail(err, CLR_CANNOT_RUN, "out of memory for the arguments of %s (record %zu)",
                        call->function->name, call->record);
    if (outcome == CLR_NAMES_UNKNOWN && call->status >= 0 && effect != CLR_ASKS &&
        effect != CLR_RETAINS && effect != CLR_RELEASES) {
        state->replay->needs_portable = true;
        return clr_fail(err, CLR_CANNOT_RUN,
                        "%s (record %zu) has an object that no recorded call has made",
                        call->function->name, call->record);
    }
    if (outcome == CLR_PREPARED)
        invocation->address = clr_driver_function(&state->functions, call->function);
    if (outcome == CLR_PREPARED && !invocation->address)
        offer_stand_in(state, invocation);
    else if (invocation->address && effect < CLR_ENQUEUES && effect != CLR_SETS_ARGUMENT)
        adapt(state, invocation);
    return 0;
}

static void call_driver(struct clr_invocation *invocation)
{
    const struct clr_function *function = invocation->call->function;
    size_t left_out = invocation->left_out;
    uintptr_t fewer[CLR_MAX_ARGUMENTS] = {0};
    const cl_int *error;

    if (left_out < CLR_MAX_ARGUMENTS) {
        for (size_t i = 0; i + 1 < CLR_MAX_ARGUMENTS; i++)
            fewer[i] = invocation->words[i < left_out ? i : i + 1];
    }
    invocation->result = clr_call_with_words(
        invocation->address, left_out < CLR_MAX_ARGUMENTS ? fewer : invocation->words);
    if (function->result == CLR_ROLE_STATUS) {
        invocation->status = (cl_int)(intptr_t)invocation->result;
        return;
    }
    error = invocation->names_devices ? (const cl_int *)invocation->words[5]
                                      : clr_argument_pointer(invocation, CLR_ROLE_ERROR);
    if (error)
        invocation->status = *error;
    else if (function->result == CLR_ROLE_POINTER && !invocation->result)
        invocation->status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    else
        invocation->status = CL_SUCCESS;
}

/* The program's other calls may have flushed the queue sooner than they do here. */
static void await_command(cl_event event)
{
    cl_int status = CL_QUEUED;
    cl_command_queue queue = NULL;

    for (unsigned polls = 0; clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                            &status, NULL) == CL_SUCCESS &&
                             status > CL_COMPLETE;
         polls = MIN(polls + 1, 2 * QUICK_POLLS + 1)) {
        if (polls == 2 * QUICK_POLLS && status == CL_QUEUED &&
            clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL) ==
                CL_SUCCESS &&
            queue)
            clFlush(queue);
        if (polls < QUICK_POLLS)
            g_thread_yield();
        else
            g_usleep(POLL_MICROSECONDS);
    }
}

/* Perturbing also writes all memory that is allocated, which would slow these down. */
static bool allocates_much(const struct clr_call *call)
{
    return call->function->effect == CLR_BUILDS || (call->memory && call->memory->size >= LARGE);
}

void clr_invocation_run(const struct clr_call_state *state, struct clr_invocation *invocation)
{
    const struct clr_call *call = invocation->call;
    bool pauses_perturbing = !state->replay->is_gentle && allocates_much(call);

    if (pauses_perturbing)
        clr_perturb_memory(false);
    if (invocation->repeats)
        await_command((cl_event)invocation->words[0]);
    if (invocation->has_stand_in)
        clr_stand_in_for_call(invocation);
    else
        call_driver(invocation);
    if (invocation->added_flag && !invocation->result) {
        clr_withdraw_zeros(invocation);
        call_driver(invocation);
    }
    if (call->memory && invocation->result && !invocation->added_flag &&
        clr_makes_empty_memory(call))
        clr_fill_new_memory(state, invocation);
    if (pauses_perturbing)
        clr_perturb_memory(true);
    if (invocation->queue_to_finish && invocation->status == CL_SUCCESS)
        invocation->finish_status = clFinish(invocation->queue_to_finish);
}
