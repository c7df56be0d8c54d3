#include "record/layer/calls/calls.h"

#include "record/layer/calls/callbacks.h"
#include "record/layer/calls/results.h"
#include "record/layer/hooks/command_buffers.h"
#include "record/layer/hooks/intercept.h"
#include "record/layer/state/calls.h"
#include "record/layer/state/early_records.h"
#include "record/layer/state/stamps.h"

static any_function wrap(const struct clr_function *function, any_function target);

static bool only_looks_or_tidies_up(const struct clr_function *function)
{
    return function->effect == CLR_DESCRIBES_MACHINE || function->effect == CLR_ASKS ||
           function->effect == CLR_RETAINS || function->effect == CLR_RELEASES ||
           function->effect == CLR_FINISHES || function->effect == CLR_WAITS ||
           function->effect == CLR_SPLITS_DEVICE || function->effect == CLR_FREES ||
           strcmp(function->name, "clFlush") == 0;
}

/* Returns the event if the call asks whether its command has ended. */
static struct event *polled_event(const struct call *call)
{
    cl_uint query;

    if (call->function->effect != CLR_ASKS || call->function->roles[0] != CLR_ROLE_EVENT)
        return NULL;
    query = (cl_uint)call->words[1];
    return query == CL_EVENT_COMMAND_EXECUTION_STATUS || query >= CL_PROFILING_COMMAND_QUEUED
               ? object_find((const void *)call->words[0], OBJECT_EVENT)
               : NULL;
}

static bool shows_unfinished(const struct call *call, cl_int status)
{
    const cl_int *answer = (const cl_int *)call_word(call, CLR_ROLE_ANSWER);

    if ((cl_uint)call->words[1] != CL_EVENT_COMMAND_EXECUTION_STATUS)
        return status == CL_PROFILING_INFO_NOT_AVAILABLE;
    return status == CL_SUCCESS && answer && *answer > CL_COMPLETE;
}

/* A program that spins on an event asks millions of times. Only its first such question and its
 * last are kept. */
static bool is_idle_poll(const struct call *call, struct event *event, cl_int status)
{
    return event && shows_unfinished(call, status) && atomic_exchange(&event->was_polled, true);
}

static bool is_one_query_too_many(const struct call *call)
{
    bool is_too_many;

    if (call->function->effect != CLR_DESCRIBES_MACHINE || recorder_has_started())
        return false;
    recorder_lock();
    is_too_many = early_records_are_many();
    recorder_unlock();
    return is_too_many;
}

/* Makes the call, and finds its status wherever the function has that. */
static void *forward_with_status(const struct call *call, cl_int *status)
{
    int index = clr_parameter_index(call->function, CLR_ROLE_ERROR);
    void *returned;

    *status = CL_SUCCESS;
    if (index >= 0 && !call->words[index])
        call->words[index] = (uintptr_t)status;
    returned = forward();
    if (index >= 0)
        *status = *(const cl_int *)call->words[index];
    else if (call->function->result == CLR_ROLE_STATUS)
        *status = (cl_int)(intptr_t)returned;
    else if (call->function->result == CLR_ROLE_POINTER && !returned)
        *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return returned;
}

/* A trace has the arguments of a command buffer's functions as the latest version takes them. */
static uintptr_t *latest_words(const struct clr_function *function, uintptr_t *room)
{
    uintptr_t *words = intercepted_words();
    int index = function->effect == CLR_STORES_COMMAND
                    ? clr_parameter_index(function, CLR_ROLE_LATER_PROPERTIES)
                    : -1;

    if (index < 0 || command_buffer_takes_properties((const void *)words[0]))
        return words;
    for (int i = 0; i < CLR_MAX_ARGUMENTS; i++)
        room[i] = i == index ? 0 : words[i < index ? i : i - 1];
    return room;
}

static void *wrap_found(const struct call *call, void *found)
{
    const char *name = (const char *)call_word(call, CLR_ROLE_TEXT);
    const struct clr_function *function = found && name ? clr_function_find(name) : NULL;
    any_function stub = function ? wrap(function, __extension__(any_function) found) : NULL;

    if (function && !stub)
        record_missing(name);
    return stub ? __extension__(void *) stub : found;
}

static void *record_call(const struct clr_function *function)
{
    uintptr_t room[CLR_MAX_ARGUMENTS];
    struct clr_record record = {.kind = CLR_CALL, .call.function = function->name};
    struct open_call open = {.record = &record};
    struct wrapped_callback *callback;
    struct results results;
    struct event *polled;
    struct call call;
    void *returned;
    cl_int status;

    call_describe(&call, function, latest_words(function, room));
    callback = callback_wrap(&call);
    record.call.values = (struct clr_call_values){call.count, call.values};
    polled = polled_event(&call);
    this_thread.call = &open;
    if (!clr_function_enqueues(function) && !(polled && polled->was_polled) &&
        (recorder_has_started() || !only_looks_or_tidies_up(function)))
        call_store();
    else if (!clr_function_enqueues(function))
        open.time = stamp_time();
    returned = forward_with_status(&call, &status);
    callback_call_returned(callback, &call, status);
    describe_results(&results, &call, status, returned, forward_words);
    if (!(is_idle_poll(&call, polled, status) || is_one_query_too_many(&call)) || !open.record)
        call_return(status, (struct clr_call_values){results.count, results.items});
    this_thread.call = NULL;
    if (function->result == CLR_ROLE_NOTHING && function->effect == CLR_DESCRIBES_MACHINE)
        returned = wrap_found(&call, returned);
    call_clear(&call);
    return returned;
}

/* The program can be inside a call already, in a context's callback for errors. */
static void *on_call(void)
{
    struct thread outer;
    void *returned;

    if (!this_thread.call)
        return record_call(intercepted()->detail);
    outer = nested_thread_begin();
    returned = record_call(intercepted()->detail);
    nested_thread_end(outer);
    return returned;
}

static any_function wrap(const struct clr_function *function, any_function target)
{
    return intercept((struct hook){.name = function->name,
                                   .function = (any_function)on_call,
                                   .detail = function},
                     target);
}

void hook_calls(cl_icd_dispatch *table)
{
    for (size_t i = 0; i < clr_function_count; i++) {
        const struct clr_function *function = &clr_functions[i];
        any_function target;

        if (!function->version)
            continue;
        memcpy(&target, (const char *)table + function->slot, sizeof target);
        target = wrap(function, target);
        memcpy((char *)table + function->slot, &target, sizeof target);
    }
    calls_start();
}
