/* User events, OpenCL 1.1's markers, and each way to learn that a command is complete. */
#include "record/layer/hooks/enqueue.h"
#include "record/layer/watch/fine_grained.h"
#include "record/layer/watch/gates.h"
#include "record/layer/watch/held_writes.h"
#include "record/layer/watch/waits.h"
#include "record/layer/watch/watch.h"

typedef void(CL_CALLBACK *event_callback)(cl_event, cl_int, void *);

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *events)
{
    struct clr_spool_entry *entry;
    cl_int status;

    recorder_lock();
    entry = record_begin_locked(RECORD(WAIT, wait, event_ids_locked(count, events)), NULL);
    recorder_unlock();
    status = record_end(entry, next.clWaitForEvents(count, events));
    completion_seen();
    return status;
}

/* What the program does next may rely on the event, so a replay must wait for it here. */
static void event_seen_complete(struct event *event)
{
    recorder_lock();
    if (event && !event->has_wait_record) {
        event->has_wait_record = true;
        record_now_locked(RECORD(WAIT, wait, {1, &event->object.id}), NULL);
    }
    recorder_unlock();
    completion_seen();
}

static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info what, size_t room,
                                         void *answer, size_t *needed)
{
    cl_int status = next.clGetEventInfo(event, what, room, answer, needed);

    if (status == CL_SUCCESS && what == CL_EVENT_COMMAND_EXECUTION_STATUS && answer &&
        *(const cl_int *)answer == CL_COMPLETE)
        event_seen_complete(object_find(event, OBJECT_EVENT));
    return status;
}

static cl_int CL_API_CALL get_profiling_info(cl_event event, cl_profiling_info what, size_t room,
                                             void *answer, size_t *needed)
{
    cl_int status = next.clGetEventProfilingInfo(event, what, room, answer, needed);

    if (status == CL_SUCCESS)
        get_event_info(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), &(cl_int){0},
                       NULL);
    return status;
}

struct callback {
    struct deferred deferred;
    event_callback notify;
    void *user_data;
    struct object *event; /* it holds a reference, since the program may release its own first */
    cl_event handle;      /* this and the status are what the driver has passed */
    cl_int status;
};

static void run_callback(struct callback *callback)
{
    if (callback->status == CL_COMPLETE)
        event_seen_complete((struct event *)callback->event);
    else
        completion_seen();
    callbacks_in_this_thread++;
    callback->notify(callback->handle, callback->status, callback->user_data);
    callbacks_in_this_thread--;
    object_release(callback->event);
    free(callback);
}

static void run_deferred_callback(struct deferred *deferred)
{
    struct callback *callback = (struct callback *)deferred;
    cl_event handle = callback->handle;

    run_callback(callback);
    next.clReleaseEvent(handle);
}

static void CL_CALLBACK on_event(cl_event handle, cl_int status, void *pointer)
{
    struct callback *callback = pointer;

    callback->handle = handle;
    callback->status = status;
    if (holds_any_lock()) {
        next.clRetainEvent(handle);
        defer_until_unlocked(&callback->deferred);
    } else {
        run_callback(callback);
    }
}

static cl_int CL_API_CALL set_callback(cl_event event, cl_int when, event_callback notify,
                                       void *user_data)
{
    struct callback *callback;
    cl_int status;

    if (!notify)
        return next.clSetEventCallback(event, when, notify, user_data);
    callback = layer_allocate(sizeof *callback);
    *callback = (struct callback){.deferred.run = run_deferred_callback,
                                  .notify = notify,
                                  .user_data = user_data,
                                  .event = object_find(event, OBJECT_EVENT)};
    object_retain(callback->event);
    status = next.clSetEventCallback(event, when, on_event, callback);
    if (status != CL_SUCCESS) {
        object_release(callback->event);
        free(callback);
    }
    return status;
}

static cl_event CL_API_CALL create_user_event(cl_context context, cl_int *error)
{
    struct event *event = object_new(OBJECT_EVENT, sizeof *event, NULL);
    cl_event handle;

    event->is_open = true;
    event->object.entry = record_begin(RECORD(USER_EVENT, user_event, .id = event->object.id,
                                              .context = id_of(context, OBJECT_CONTEXT)),
                                       NULL);
    handle = next.clCreateUserEvent(context, &event->object.status);
    if (handle) {
        gate_open(event);
        open_user_events++;
    }
    return object_created(event, handle, NULL, error);
}

static cl_int CL_API_CALL set_user_event(cl_event handle, cl_int outcome)
{
    struct event *event = object_find(handle, OBJECT_EVENT);
    struct clr_spool_entry *entry;
    cl_int status;

    fine_grained_before_user_event();
    if (event && event->is_open && outcome <= CL_COMPLETE) {
        event->is_open = false;
        held_writes_before_user_event(event, outcome);
    }
    entry = record_begin(RECORD(SET_EVENT, set_event, event ? event->object.id : 0, outcome), NULL);
    status = record_end(entry, next.clSetUserEventStatus(handle, outcome));
    fine_grained_after_user_event();
    return status;
}

static cl_int CL_API_CALL old_marker(cl_command_queue queue, cl_event *event)
{
    struct enqueue call = {.handle = queue, .event = event};

    enqueue_begin_marker(&call, false);
    return enqueue_end(&call, next.clEnqueueMarker(queue, event));
}

static cl_int CL_API_CALL old_barrier(cl_command_queue queue)
{
    struct enqueue call = {.handle = queue};

    enqueue_begin_marker(&call, true);
    return enqueue_end(&call, next.clEnqueueBarrier(queue));
}

static cl_int CL_API_CALL old_wait(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    struct enqueue call = {.handle = queue, .wait_count = count, .waits = events};

    enqueue_begin_marker(&call, true);
    return enqueue_end(&call, next.clEnqueueWaitForEvents(queue, count, events));
}

void hook_events(cl_icd_dispatch *table)
{
    table->clWaitForEvents = wait_for_events;
    table->clGetEventInfo = get_event_info;
    table->clGetEventProfilingInfo = get_profiling_info;
    table->clSetEventCallback = set_callback;
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_event;
    table->clEnqueueMarker = old_marker;
    table->clEnqueueBarrier = old_barrier;
    table->clEnqueueWaitForEvents = old_wait;
}
