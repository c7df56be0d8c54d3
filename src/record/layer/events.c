/* Markers, user events, and each way in which a program learns that a command is complete. */
#include "record/layer/await.h"
#include "record/layer/fine.h"
#include "record/layer/gated.h"
#include "record/layer/pending.h"

typedef void(CL_CALLBACK *event_callback)(cl_event, cl_int, void *);

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *events)
{
    struct clr_ticket ticket;
    cl_int status;

    journal_lock();
    ticket = journal_begin_locked(RECORD(WAIT, wait, event_ids_locked(count, events)), NULL);
    journal_unlock();
    status = journal_end(ticket, next.clWaitForEvents(count, events));
    pending_drain();
    return status;
}

/* What the program does next may rely on the event, so replay must wait for it here. */
static void seen_complete(struct event *event)
{
    journal_lock();
    if (event && !event->wait_seen) {
        event->wait_seen = true;
        journal_note_locked(RECORD(WAIT, wait, {1, &event->object.id}), NULL);
    }
    journal_unlock();
    pending_drain();
}

static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info what, size_t room,
                                         void *answer, size_t *needed)
{
    cl_int status = next.clGetEventInfo(event, what, room, answer, needed);

    if (status == CL_SUCCESS && what == CL_EVENT_COMMAND_EXECUTION_STATUS && answer &&
        *(const cl_int *)answer == CL_COMPLETE)
        seen_complete(object_find(event, OBJECT_EVENT));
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
    event_callback notify;
    void *user_data;
    struct event *event; /* with a reference: the program may release its own first */
};

static void drop_callback(struct callback *callback)
{
    object_release(callback->event ? &callback->event->object : NULL);
    free(callback);
}

static void CL_CALLBACK run_callback(cl_event event, cl_int status, void *pointer)
{
    struct callback *callback = pointer;
    struct callback own = *callback;

    if (status == CL_COMPLETE)
        seen_complete(callback->event);
    else
        pending_drain();
    drop_callback(callback);
    callbacks_in_this_thread++;
    own.notify(event, status, own.user_data);
    callbacks_in_this_thread--;
}

static cl_int CL_API_CALL set_callback(cl_event event, cl_int when, event_callback notify,
                                       void *user_data)
{
    struct callback *callback;
    cl_int status;

    if (!notify)
        return next.clSetEventCallback(event, when, notify, user_data);
    callback = layer_allocate(sizeof *callback);
    journal_lock();
    *callback = (struct callback){notify, user_data, object_find_locked(event, OBJECT_EVENT)};
    if (callback->event)
        callback->event->object.references++;
    journal_unlock();
    status = next.clSetEventCallback(event, when, run_callback, callback);
    if (status != CL_SUCCESS)
        drop_callback(callback);
    return status;
}

static cl_event CL_API_CALL create_user_event(cl_context context, cl_int *error)
{
    struct event *event = object_new(OBJECT_EVENT, sizeof *event, NULL);
    struct clr_ticket ticket = journal_begin(
        RECORD(USER_EVENT, user_event, event->object.id, id_of(context, OBJECT_CONTEXT)), NULL);
    cl_int status = CL_SUCCESS;
    cl_event handle = next.clCreateUserEvent(context, &status);

    event->open = true;
    if (handle)
        gated_event_opened();
    return object_created(event, handle, NULL, ticket, status, error);
}

static cl_int CL_API_CALL set_user_event(cl_event handle, cl_int outcome)
{
    struct event *event = object_find(handle, OBJECT_EVENT);
    struct clr_ticket ticket;
    cl_int status;

    fine_before_gate();
    if (event && event->open && outcome <= CL_COMPLETE) {
        event->open = false;
        gated_event_closing();
    }
    ticket =
        journal_begin(RECORD(SET_EVENT, set_event, event ? event->object.id : 0, outcome), NULL);
    status = journal_end(ticket, next.clSetUserEventStatus(handle, outcome));
    fine_after_gate();
    return status;
}

static cl_int CL_API_CALL marker(cl_command_queue queue, WAITS)
{
    struct enqueue call = ENQUEUE(queue, wait_count, waits, event);

    enqueue_begin_marker(&call, false);
    return enqueue_end(&call, next.clEnqueueMarkerWithWaitList(queue, PASS_WAITS(call)));
}

static cl_int CL_API_CALL barrier(cl_command_queue queue, WAITS)
{
    struct enqueue call = ENQUEUE(queue, wait_count, waits, event);

    enqueue_begin_marker(&call, true);
    return enqueue_end(&call, next.clEnqueueBarrierWithWaitList(queue, PASS_WAITS(call)));
}

static cl_int CL_API_CALL old_marker(cl_command_queue queue, cl_event *event)
{
    struct enqueue call = ENQUEUE(queue, 0, NULL, event);

    enqueue_begin_marker(&call, false);
    return enqueue_end(&call, next.clEnqueueMarker(queue, event));
}

static cl_int CL_API_CALL old_barrier(cl_command_queue queue)
{
    struct enqueue call = ENQUEUE(queue, 0, NULL, NULL);

    enqueue_begin_marker(&call, true);
    return enqueue_end(&call, next.clEnqueueBarrier(queue));
}

static cl_int CL_API_CALL old_wait(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    struct enqueue call = ENQUEUE(queue, count, events, NULL);

    enqueue_begin_marker(&call, true);
    return enqueue_end(&call, next.clEnqueueWaitForEvents(queue, count, events));
}

/* Replay uses one device, where a migration only orders commands. */
static cl_int CL_API_CALL migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, WAITS)
{
    struct enqueue call = ENQUEUE(queue, wait_count, waits, event);

    enqueue_begin_marker(&call, false);
    return enqueue_end(
        &call, next.clEnqueueMigrateMemObjects(queue, count, objects, flags, PASS_WAITS(call)));
}

void hook_events(cl_icd_dispatch *table)
{
    table->clWaitForEvents = wait_for_events;
    table->clGetEventInfo = get_event_info;
    table->clGetEventProfilingInfo = get_profiling_info;
    table->clSetEventCallback = set_callback;
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_event;
    table->clEnqueueMarkerWithWaitList = marker;
    table->clEnqueueBarrierWithWaitList = barrier;
    table->clEnqueueMarker = old_marker;
    table->clEnqueueBarrier = old_barrier;
    table->clEnqueueWaitForEvents = old_wait;
    table->clEnqueueMigrateMemObjects = migrate;
}
