#include "graph/passes/gates.h"

#include <CL/cl.h>

/* Of an event, an output, or the op that makes them. An object without an entry is PASSED. */
enum fate { PASSED, HELD, ABORTED };

/* The commands of one queue that are held. */
struct backlog {
    bool has_commands, has_barrier;
};

static enum fate fate_in(const struct clr_object_table *table, const void *object)
{
    const enum fate *fate = clr_find_entry(table, object);

    return fate ? *fate : PASSED;
}

static void set_fate(struct clr_object_table *table, const void *object, enum fate fate)
{
    if (object && fate_in(table, object) != fate)
        *(enum fate *)clr_entry_of(table, object) = fate;
}

static bool is_behind_queue(const struct clr_gates *gates, const struct clr_op *op)
{
    const struct backlog *backlog = op->queue ? clr_find_entry(gates->queues, op->queue) : NULL;

    if (!backlog || op->kind == CLR_OP_FLUSH)
        return false;
    if (clr_op_awaits_queue(op) ||
        !(op->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return backlog->has_commands;
    return backlog->has_barrier;
}

static enum fate fate_of(const struct clr_gates *gates, const struct clr_op *op)
{
    enum fate fate = PASSED;

    if (clr_op_is(op, CLR_TRAIT_NEEDS_OUTPUT) && op->transfer.output)
        fate = fate_in(gates->outputs, op->transfer.output);
    for (size_t i = 0; i < op->wait_count && fate != ABORTED; i++) {
        enum fate awaited = fate_in(gates->events, op->waits[i]);

        /* The host's own wait for an aborted event returns, so it still takes place. */
        if (awaited == HELD || (awaited == ABORTED && clr_op_is_command(op)))
            fate = awaited;
    }
    if (fate == PASSED &&
        (is_behind_queue(gates, op) || (op->kind == CLR_OP_RELEASE && gates->held.length)))
        return HELD;
    return fate;
}

bool clr_gates_would_hold(const struct clr_gates *gates, const struct clr_op *op)
{
    const struct clr_op write = {
        .kind = CLR_OP_WRITE, .queue = op->queue, .wait_count = op->wait_count, .waits = op->waits};

    return gates->events && fate_of(gates, &write) == HELD;
}

/* An unmap whose memory the host never got uploads nothing. */
static int pass(const struct clr_gates *gates, const struct clr_op *op, struct clr_error *err)
{
    struct clr_op marker;

    if (op->kind != CLR_OP_WRITE || !op->transfer.awaits_bytes)
        return gates->sink.take(gates->sink.context, op, err);
    marker = *op;
    marker.kind = CLR_OP_MARKER;
    marker.stands_in = true;
    return gates->sink.take(gates->sink.context, &marker, err);
}

static int pass_or_hold(struct clr_gates *gates, const struct clr_op *op, struct clr_error *err)
{
    enum fate fate = fate_of(gates, op);

    set_fate(gates->events, op->event, fate);
    set_fate(gates->outputs, clr_read_of(op), fate);
    if (fate != HELD)
        return fate == ABORTED ? 0 : pass(gates, op, err);
    if (op->queue && clr_op_is_command(op)) {
        struct backlog *backlog = clr_entry_of(gates->queues, op->queue);

        backlog->has_commands = true;
        backlog->has_barrier |= op->barrier;
    }
    gates->held_bytes += clr_op_size(op);
    g_queue_push_tail(&gates->held, clr_op_copy(op));
    return 0;
}

static void add_user_event(struct clr_gates *gates, const struct clr_event *event)
{
    if (!gates->events) {
        gates->queues = clr_object_table_new(CLR_OBJECT_QUEUE, sizeof(struct backlog), NULL);
        gates->events = clr_object_table_new(CLR_OBJECT_EVENT, sizeof(enum fate), NULL);
        gates->outputs = clr_object_table_new(CLR_OBJECT_OUTPUT, sizeof(enum fate), NULL);
    }
    set_fate(gates->events, event, HELD);
}

/* Each held op is tried again, and some may be held anew. */
static int set_event(struct clr_gates *gates, const struct clr_op *op, struct clr_error *err)
{
    GQueue waiting = gates->held;
    int status = 0;

    if (!gates->events)
        return 0;
    set_fate(gates->events, op->event, op->aborts ? ABORTED : PASSED);
    g_queue_init(&gates->held);
    gates->held_bytes = 0;
    for (const GList *link = waiting.head; link; link = link->next) {
        const struct clr_op *held = link->data;

        if (held->queue)
            clr_remove_entry(gates->queues, held->queue);
    }
    for (const GList *link = waiting.head; link && status == 0; link = link->next)
        status = pass_or_hold(gates, link->data, err);
    g_queue_clear_full(&waiting, clr_op_free);
    return status;
}

static void rewrite(struct clr_gates *gates, const struct clr_transfer *change)
{
    for (const GList *link = gates->held.head; link; link = link->next) {
        struct clr_op *op = link->data;
        struct clr_transfer *write = &op->transfer;

        if (op->kind != CLR_OP_WRITE || write->write_id != change->write_id ||
            clr_transfer_size(write) != change->data.size)
            continue;
        gates->held_bytes -= clr_op_size(op);
        clr_payload_assign(&write->data, &change->data);
        gates->held_bytes += clr_op_size(op);
        write->awaits_bytes = false;
        if (write->output)
            write->reworked = g_steal_pointer(&write->output);
    }
}

int clr_gates_take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_gates *gates = context;

    switch (op->kind) {
    case CLR_OP_USER_EVENT:
        add_user_event(gates, op->event);
        return 0;
    case CLR_OP_SET_EVENT:
        return set_event(gates, op, err);
    case CLR_OP_REWRITE:
        rewrite(gates, &op->transfer);
        return 0;
    default:
        return gates->events ? pass_or_hold(gates, op, err) : pass(gates, op, err);
    }
}

void clr_gates_clear(struct clr_gates *gates)
{
    g_queue_clear_full(&gates->held, clr_op_free);
    g_clear_pointer(&gates->queues, clr_object_table_free);
    g_clear_pointer(&gates->events, clr_object_table_free);
    g_clear_pointer(&gates->outputs, clr_object_table_free);
}
