#include "record/layer/state/calls.h"

#include "record/layer/state/stamps.h"

void call_store_locked(void)
{
    struct open_call *call = this_thread.call;

    if (!call || !call->record)
        return;
    recorder_start_locked();
    call->record->stamp.site = stamp_site_locked();
    call->record->stamp.time = call->time = stamp_time();
    call->entry = record_begin_locked(call->record, NULL);
    call->record = NULL;
    open_call_enter_locked(call);
}

void call_store(void)
{
    recorder_lock();
    call_store_locked();
    recorder_unlock();
}

/* A positive status of the driver's would be taken for one of the trace's own. */
void call_return(cl_int status, struct clr_call_values results)
{
    struct open_call *call = this_thread.call;
    bool needs_record = results.count || status > 0;
    uint64_t duration = stamp_duration_since(call->time);

    if (!call->record && !needs_record && open_call_leave(call)) {
        if (call->entry)
            clr_entry_set_duration(call->entry, duration);
        record_end(call->entry, status);
        return;
    }
    recorder_lock();
    if (call->record) {
        call->record->stamp = (struct clr_stamp){.site = stamp_site_locked(),
                                                 .time = call->time,
                                                 .duration = needs_record ? 0 : duration};
        record_done_locked(call->record, needs_record ? CLR_RETURNS_LATER : status);
    } else {
        needs_record = true;
        if (open_call_leave(call))
            record_end(call->entry, CLR_RETURNS_LATER);
    }
    if (needs_record)
        record_done_locked(&(struct clr_record){.kind = CLR_RETURNED,
                                                .returned = {.outcome = status, .values = results},
                                                .stamp.duration = duration},
                           0);
    recorder_unlock();
}

static void thread_ended(void *unused)
{
    (void)unused;
    if (!this_thread.id)
        return;
    recorder_lock();
    record_done_locked(RECORD(LEAVE, leave, this_thread.id), CL_SUCCESS);
    recorder_unlock();
    this_thread.id = 0;
}

struct thread nested_thread_begin(void)
{
    struct thread outer = this_thread;

    this_thread = (struct thread){0};
    return outer;
}

void nested_thread_end(struct thread outer)
{
    thread_ended(NULL);
    this_thread = outer;
}

void calls_start(void)
{
    threads_watch(thread_ended);
}
