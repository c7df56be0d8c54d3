#include "record/layer/calls/callbacks.h"

#include "record/layer/state/calls.h"

typedef void(CL_CALLBACK *event_callback)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *object_callback)(void *, void *);
typedef void(CL_CALLBACK *free_callback)(cl_command_queue, cl_uint, void **, void *);

struct wrapped_callback {
    uint64_t id;
    uintptr_t function;
    void *user_data;
};

static struct thread begin_run(const struct wrapped_callback *callback, cl_int status)
{
    struct thread outer = nested_thread_begin();

    recorder_lock();
    record_done_locked(RECORD(CALLBACK, callback, .of = callback->id, .outcome = status), 0);
    recorder_unlock();
    return outer;
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *pointer)
{
    struct wrapped_callback *callback = pointer;
    struct thread outer = begin_run(callback, status);

    ((event_callback)callback->function)(event, status, callback->user_data);
    nested_thread_end(outer);
    free(callback);
}

/* Some drivers report a build once for each device, so its callback is never freed. */
static void CL_CALLBACK on_build(void *program, void *pointer)
{
    struct wrapped_callback *callback = pointer;
    struct thread outer = begin_run(callback, 0);

    ((object_callback)callback->function)(program, callback->user_data);
    nested_thread_end(outer);
}

static void CL_CALLBACK on_destruction(void *handle, void *callback)
{
    on_build(handle, callback);
    free(callback);
}

static void CL_CALLBACK on_free(cl_command_queue queue, cl_uint count, void **pointers,
                                void *pointer)
{
    struct wrapped_callback *callback = pointer;
    struct thread outer = begin_run(callback, 0);

    ((free_callback)callback->function)(queue, count, pointers, callback->user_data);
    nested_thread_end(outer);
    free(callback);
}

static uintptr_t wrapper_for(const struct clr_function *function, enum clr_role role)
{
    if (role == CLR_ROLE_EVENT_CALLBACK)
        return (uintptr_t)on_event;
    if (role == CLR_ROLE_FREE_CALLBACK)
        return (uintptr_t)on_free;
    return (uintptr_t)(function->effect == CLR_BUILDS ? on_build : on_destruction);
}

/* The user's data is always the argument after the callback. */
struct wrapped_callback *callback_wrap(struct call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        enum clr_role role = call->function->roles[i];
        struct wrapped_callback *callback;

        if (!clr_role_is_callback(role) || !call->words[i])
            continue;
        callback = layer_allocate(sizeof *callback);
        *callback = (struct wrapped_callback){
            .id = new_id(), .function = call->words[i], .user_data = (void *)call->words[i + 1]};
        call->values[i] = clr_number_value(callback->id);
        call->words[i] = wrapper_for(call->function, role);
        call->words[i + 1] = (uintptr_t)callback;
        return callback;
    }
    return NULL;
}

void callback_call_returned(struct wrapped_callback *callback, const struct call *call,
                            cl_int status)
{
    if (status != CL_SUCCESS && call->function->effect != CLR_BUILDS)
        free(callback);
}
