#include "record/layer/watch/gates.h"

#include <search.h>

/* This tree has the ids of the open user events. The recorder's lock guards it and all sets. */
static void *open_ids;
static _Atomic bool has_failed;

static int compare_ids(const void *one, const void *other)
{
    return ((uintptr_t)one > (uintptr_t)other) - ((uintptr_t)one < (uintptr_t)other);
}

static bool is_open_locked(uint64_t id)
{
    return id && tfind((void *)id, &open_ids, compare_ids);
}

void gate_open(struct event *event)
{
    recorder_lock();
    event->gates.ids[0] = event->object.id;
    tsearch((void *)event->object.id, &open_ids, compare_ids);
    recorder_unlock();
}

void gate_close(const struct event *event, cl_int outcome)
{
    if (outcome != CL_COMPLETE)
        has_failed = true;
    recorder_lock();
    tdelete((void *)event->object.id, &open_ids, compare_ids);
    recorder_unlock();
}

bool gates_have(const struct gates *gates, uint64_t event_id)
{
    for (size_t i = 0; i < CLR_COUNT(gates->ids); i++)
        if (gates->ids[i] == event_id)
            return true;
    return false;
}

static void add_locked(struct gates *gates, uint64_t id)
{
    uint64_t *oldest = gates->ids;

    for (size_t i = 0; i < CLR_COUNT(gates->ids); i++) {
        if (!is_open_locked(gates->ids[i]))
            gates->ids[i] = 0;
        if (gates->ids[i] < *oldest)
            oldest = &gates->ids[i];
    }
    if (*oldest < id)
        *oldest = id;
}

static void join_locked(struct gates *gates, const struct gates *more)
{
    for (size_t i = 0; i < CLR_COUNT(more->ids); i++)
        if (!gates_have(gates, more->ids[i]) && is_open_locked(more->ids[i]))
            add_locked(gates, more->ids[i]);
}

static struct gates gates_of_locked(const struct enqueue *call, bool awaits_queue)
{
    const struct queue *queue = object_find_locked(call->handle, OBJECT_QUEUE);
    struct gates gates = {0};

    if (queue)
        gates = awaits_queue ? queue->gates_of_any : queue->gates_of_next;
    for (cl_uint i = 0; call->waits && i < call->wait_count; i++) {
        const struct event *event = object_find_locked(call->waits[i], OBJECT_EVENT);

        if (event)
            join_locked(&gates, &event->gates);
    }
    return gates;
}

struct gates gates_of(const struct enqueue *call)
{
    struct gates gates;

    recorder_lock();
    gates = gates_of_locked(call, false);
    recorder_unlock();
    return gates;
}

void gates_pass_on_locked(const struct enqueue *call, const struct clr_record *record)
{
    bool is_marker = record->kind == CLR_MARKER && !record->marker.stands_in;
    struct gates gates = gates_of_locked(call, is_marker && !record->command.waits.count);

    if (call->program_event)
        call->program_event->gates = gates;
    if (!call->queue)
        return;
    join_locked(&call->queue->gates_of_any, &gates);
    if (call->queue->in_order || (is_marker && record->marker.barrier))
        join_locked(&call->queue->gates_of_next, &gates);
}

void gates_forget_queue(cl_command_queue handle)
{
    struct queue *queue;

    recorder_lock();
    queue = object_find_locked(handle, OBJECT_QUEUE);
    if (queue)
        queue->gates_of_next = queue->gates_of_any = (struct gates){0};
    recorder_unlock();
}

bool any_gate_is_open(const struct gates *gates)
{
    bool is_open = false;

    recorder_lock();
    for (size_t i = 0; i < CLR_COUNT(gates->ids); i++)
        is_open |= is_open_locked(gates->ids[i]);
    recorder_unlock();
    return is_open;
}

bool any_gate_has_failed(void)
{
    return has_failed;
}

uint64_t newest_open_gate(const struct gates *gates)
{
    uint64_t newest = 0;

    recorder_lock();
    for (size_t i = 0; i < CLR_COUNT(gates->ids) && !has_failed; i++)
        if (gates->ids[i] > newest && is_open_locked(gates->ids[i]))
            newest = gates->ids[i];
    recorder_unlock();
    return newest;
}

void *first_behind_closed_gate(const struct group *table, uint64_t id)
{
    if (has_failed)
        return table ? table->members->owner : NULL;
    return group_first(table, id);
}
