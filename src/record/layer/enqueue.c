#include "record/layer/enqueue.h"

#include "record/layer/pending.h"
#include "record/layer/uses.h"

void enqueue_need_event(struct enqueue *call)
{
    if (!call->event)
        call->event = &call->own_event;
}

void enqueue_lock(struct enqueue *call)
{
    if (call->blocking)
        enqueue_need_event(call);
    if (uses_are_watched)
        uses_begin(call);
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
    if (call->skipped) {
        journal_unlock();
        return;
    }
    if (call->event && call->event != &call->own_event)
        call->program_event = object_new(OBJECT_EVENT, sizeof(struct event), NULL);
    record->command = (struct clr_command){
        .queue = call->queue ? call->queue->object.id : 0,
        .event = call->program_event ? call->program_event->object.id : 0,
        .waits = call->after ? (struct clr_numbers){1, &call->after}
                             : event_ids_locked(call->wait_count, call->waits),
    };
    call->ticket = journal_begin_locked(record, data);
    journal_unlock();
}

void enqueue_begin(struct enqueue *call, struct clr_record *record, const struct clr_rows *data)
{
    enqueue_lock(call);
    enqueue_commit(call, record, data);
}

void enqueue_begin_marker(struct enqueue *call, bool barrier)
{
    enqueue_begin(call, RECORD(MARKER, marker, barrier, call->blocking), NULL);
}

static void unlock_queue(struct enqueue *call)
{
    if (call->queue)
        pthread_mutex_unlock(&call->queue->order);
    call->queue = NULL;
}

void enqueue_unlock(struct enqueue *call)
{
    unlock_queue(call);
    if (call->holds_uses)
        uses_unlock();
    call->holds_uses = false;
}

cl_int enqueue_end(struct enqueue *call, cl_int status)
{
    bool enqueued = status == CL_SUCCESS;

    unlock_queue(call);
    if (call->watched)
        uses_end(call, enqueued);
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
