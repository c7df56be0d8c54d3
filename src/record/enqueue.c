#include "record/enqueue.h"

#include "record/pending.h"

void enqueue_need_event(struct enqueue *call)
{
    if (!call->event)
        call->event = &call->own_event;
}

void enqueue_lock(struct enqueue *call)
{
    journal_lock();
    call->queue = object_find_locked(call->handle, OBJECT_QUEUE);
    if (call->queue && pthread_mutex_trylock(&call->queue->order) != 0) {
        journal_unlock();
        pthread_mutex_lock(&call->queue->order);
        journal_lock();
    }
}

void enqueue_commit(struct enqueue *call, struct clr_record *record, const struct clr_rows *data)
{
    if (call->event && call->event != &call->own_event)
        call->program_event = object_new(OBJECT_EVENT, sizeof(struct event), NULL);
    record->command = (struct clr_command){
        .queue = call->queue ? call->queue->object.id : 0,
        .event = call->program_event ? call->program_event->object.id : 0,
        .waits = event_ids_locked(call->wait_count, call->waits),
    };
    call->ticket = journal_begin_locked(record, data);
    journal_unlock();
}

void enqueue_begin(struct enqueue *call, struct clr_record *record, const struct clr_rows *data)
{
    enqueue_lock(call);
    enqueue_commit(call, record, data);
}

void enqueue_unlock(struct enqueue *call)
{
    if (call->queue)
        pthread_mutex_unlock(&call->queue->order);
    call->queue = NULL;
}

cl_int enqueue_end(struct enqueue *call, cl_int status)
{
    bool enqueued = status == CL_SUCCESS;

    enqueue_unlock(call);
    if (enqueued && call->blocking) {
        status = next.clWaitForEvents(1, call->event);
        pending_drain();
    }
    if (call->program_event)
        object_created(call->program_event, enqueued ? *call->event : NULL, NULL, call->ticket,
                       status, NULL);
    else
        journal_end(call->ticket, status);
    if (enqueued && call->own_event)
        next.clReleaseEvent(call->own_event);
    return status;
}
