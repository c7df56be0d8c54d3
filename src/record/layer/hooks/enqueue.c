#include "record/layer/hooks/enqueue.h"

#include "record/layer/state/calls.h"
#include "record/layer/watch/gates.h"
#include "record/layer/watch/held_writes.h"
#include "record/layer/watch/unfinished_reads.h"
#include "record/layer/watch/waits.h"
#include "record/layer/watch/watch.h"

void enqueue_lock(struct enqueue *call)
{
    if (commands_are_watched)
        watch_begin(call);
    call->queue = object_find(call->handle, OBJECT_QUEUE);
    if (call->queue)
        lock_take(&call->queue->order);
}

void enqueue_record_locked(struct enqueue *call, struct clr_record *record,
                           const struct clr_rows *data)
{
    if (call->skipped)
        return;
    call_store_locked();
    if (call->event && call->event != &call->own_event)
        call->program_event = object_new(OBJECT_EVENT, sizeof(struct event), NULL);
    record->command = (struct clr_command){
        .queue = call->queue ? call->queue->object.id : 0,
        .event = call->program_event ? call->program_event->object.id : 0,
        .waits = call->after ? (struct clr_numbers){1, &call->after}
                             : event_ids_locked(call->wait_count, call->waits),
    };
    if (open_user_events)
        gates_pass_on_locked(call, record);
    call->entry = record_begin_stored_locked(record, data, &call->upload);
}

void enqueue_begin(struct enqueue *call, struct clr_record *record, const struct clr_rows *data)
{
    enqueue_lock(call);
    recorder_lock();
    enqueue_record_locked(call, record, data);
    recorder_unlock();
    if (call->blocking)
        enqueue_unlock(call);
}

void enqueue_begin_marker(struct enqueue *call, bool barrier)
{
    enqueue_begin(call, RECORD(MARKER, marker, .barrier = barrier, .blocking = call->blocking),
                  NULL);
}

void enqueue_begin_stand_in(struct enqueue *call)
{
    enqueue_begin(call, RECORD(MARKER, marker, .blocking = call->blocking, .stands_in = true),
                  NULL);
}

/* A window may leave the command out, and a held write must be hashed before it is copied. */
static bool can_store_unlocked(const struct clr_rows *rows)
{
    bool is_relayed;

    if (recorder_options->windowed || writes_may_be_held())
        return false;
    reads_lock();
    is_relayed = reads_find_relay(rows).read;
    reads_unlock();
    return !is_relayed;
}

void enqueue_lock_upload(struct enqueue *call, const struct clr_rows *rows)
{
    if (rows)
        reads_await_all_but_relay(rows);
    if (rows && can_store_unlocked(rows))
        call->upload = record_prepare_data(rows);
    enqueue_lock(call);
    reads_lock();
}

void enqueue_record_upload(struct enqueue *call, struct clr_record *record,
                           const struct clr_rows *rows)
{
    bool is_write = record->kind == CLR_WRITE;
    struct relay relay = rows ? reads_find_relay(rows) : (struct relay){0};

    *(is_write ? &record->write.relay : &record->unmap.relay) = relay.read;
    *(is_write ? &record->write.relay_offset : &record->unmap.relay_offset) = relay.offset;
    if (!call->upload.size && !call->skipped && !relay.read)
        call->upload = record_prepare_data(rows);
    recorder_lock();
    enqueue_record_locked(call, record, relay.read ? NULL : rows);
    recorder_unlock();
    reads_unlock();
    free(call->upload.runs);
}

static void unlock_queue(struct enqueue *call)
{
    if (call->queue)
        lock_release(&call->queue->order);
    call->queue = NULL;
}

void enqueue_unlock(struct enqueue *call)
{
    unlock_queue(call);
    if (call->holds_watch_lock)
        watch_pause(call);
}

cl_int enqueue_end(struct enqueue *call, cl_int status)
{
    bool enqueued = status == CL_SUCCESS;

    if (!enqueued)
        gates_forget_queue(call->handle);
    unlock_queue(call);
    if (call->watched)
        watch_end(call, enqueued);
    if (call->blocking)
        completion_seen();
    record_end(call->entry, status);
    if (call->program_event)
        object_created(call->program_event, enqueued ? *call->event : NULL, NULL, NULL);
    if (enqueued && call->own_event)
        next.clReleaseEvent(call->own_event);
    return status;
}
