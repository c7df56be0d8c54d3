/* A held op counts the things that it waits for, and each of those knows its waiters. So the
 * setting of an event touches only the ops that it concerns, however many others are held. */
#include "graph/passes/gates.h"

#include <CL/cl.h>

/* Held ops in their order, and those that wait until none is left ahead of them. */
struct line {
    GQueue members, waiting;
};

enum line_kind { ALL_OPS, QUEUE_COMMANDS, QUEUE_BARRIERS, LINE_KINDS };

/* A held op, or an open user event. It is a reference-counted box. */
struct hold {
    struct clr_op *op; /* It is NULL for a user event, and once the op has gone. */
    uint64_t number;   /* This gives the order in which the ops came. */
    size_t open_waits;
    bool is_due, is_aborted, has_ended;
    GSList *waiters, *readers; /* These wait for its event, and for its output. */
    bool awaits_output;
    struct line *lines[LINE_KINDS]; /* It is a member of those that are not NULL. */
    GList links[LINE_KINDS];
};

/* The entry of an event or an output. One that has none has passed. */
struct maker {
    struct hold *hold;
};

/* The held commands of one queue. */
struct backlog {
    struct line commands, barriers;
};

struct clr_held_ops {
    struct line all;
    struct clr_object_table *queues, *events, *outputs;
    GHashTable *writes; /* It has a GPtrArray of holds for each write_id. */
    GSequence *due;     /* These go on, or are dropped, when the next user event is set. */
    uint64_t count;
};

static void unref_hold(void *hold);

static void clear_hold(void *pointer)
{
    struct hold *hold = pointer;

    g_slist_free_full(g_steal_pointer(&hold->waiters), unref_hold);
    g_slist_free_full(g_steal_pointer(&hold->readers), unref_hold);
}

static void unref_hold(void *hold)
{
    if (hold)
        g_rc_box_release_full(hold, clear_hold);
}

static void clear_maker(void *maker)
{
    unref_hold(((struct maker *)maker)->hold);
}

static void clear_backlog(void *pointer)
{
    struct backlog *backlog = pointer;

    g_queue_clear_full(&backlog->commands.waiting, unref_hold);
    g_queue_clear_full(&backlog->barriers.waiting, unref_hold);
}

static struct hold *maker_of(const struct clr_object_table *table, const void *object)
{
    const struct maker *maker = object ? clr_find_entry(table, object) : NULL;

    return maker ? maker->hold : NULL;
}

/* With no hold, the object has passed. */
static void set_maker(struct clr_object_table *table, const void *object, struct hold *hold)
{
    if (!object)
        return;
    clr_remove_entry(table, object);
    if (hold)
        ((struct maker *)clr_entry_of(table, object))->hold = g_rc_box_acquire(hold);
}

static bool is_open(const struct hold *hold)
{
    return hold && !hold->has_ended;
}

static bool was_dropped(const struct hold *hold)
{
    return hold && hold->has_ended && hold->is_aborted;
}

static struct hold *source_of(const struct clr_held_ops *held, const struct clr_op *op)
{
    return clr_op_is(op, CLR_TRAIT_NEEDS_OUTPUT) ? maker_of(held->outputs, op->transfer.output)
                                                 : NULL;
}

/* Returns the line whose members the op must let go first, or NULL if there are none. */
static struct line *line_ahead(struct clr_held_ops *held, const struct clr_op *op)
{
    struct backlog *backlog = op->queue ? clr_find_entry(held->queues, op->queue) : NULL;
    struct line *line;

    if (op->kind == CLR_OP_RELEASE)
        line = &held->all;
    else if (!backlog || op->kind == CLR_OP_FLUSH)
        return NULL;
    else if (clr_op_awaits_queue(op) ||
             !(op->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        line = &backlog->commands;
    else
        line = &backlog->barriers;
    return line->members.length ? line : NULL;
}

enum fate { PASSED, HELD, ABORTED };

static enum fate fate_of(struct clr_held_ops *held, const struct clr_op *op)
{
    const struct hold *source = source_of(held, op);
    bool is_held = is_open(source) || line_ahead(held, op);

    if (was_dropped(source))
        return ABORTED;
    for (size_t i = 0; i < op->wait_count; i++) {
        const struct hold *awaited = maker_of(held->events, op->waits[i]);

        /* The host's own wait for an aborted event returns, so it still takes place. */
        if (was_dropped(awaited) && clr_op_is_command(op))
            return ABORTED;
        is_held |= is_open(awaited);
    }
    return is_held ? HELD : PASSED;
}

bool clr_gates_would_hold(const struct clr_gates *gates, const struct clr_op *op)
{
    const struct clr_op write = {
        .kind = CLR_OP_WRITE, .queue = op->queue, .wait_count = op->wait_count, .waits = op->waits};

    return gates->held && fate_of(gates->held, &write) == HELD;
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

/* Returns a reference for the thing that it waits for. */
static struct hold *add_wait(struct hold *hold)
{
    hold->open_waits++;
    return g_rc_box_acquire(hold);
}

static void add_waits(struct clr_held_ops *held, struct hold *hold)
{
    const struct clr_op *op = hold->op;
    struct hold *source = source_of(held, op);
    struct line *line = line_ahead(held, op);

    hold->awaits_output = is_open(source);
    if (hold->awaits_output)
        source->readers = g_slist_prepend(source->readers, add_wait(hold));
    for (size_t i = 0; i < op->wait_count; i++) {
        struct hold *awaited = maker_of(held->events, op->waits[i]);

        if (is_open(awaited))
            awaited->waiters = g_slist_prepend(awaited->waiters, add_wait(hold));
    }
    if (line)
        g_queue_push_tail(&line->waiting, add_wait(hold));
}

static void join_line(struct hold *hold, enum line_kind kind, struct line *line)
{
    hold->lines[kind] = line;
    hold->links[kind].data = hold;
    g_queue_push_tail_link(&line->members, &hold->links[kind]);
}

/* Returns NULL for an op that no REWRITE can name. */
static void *write_key(const struct clr_op *op)
{
    return op->kind == CLR_OP_WRITE ? GSIZE_TO_POINTER(op->transfer.write_id) : NULL;
}

static void hold_op(struct clr_gates *gates, struct hold *hold, const struct clr_op *op)
{
    struct clr_held_ops *held = gates->held;

    hold->op = clr_op_copy(op);
    hold->number = held->count++;
    gates->held_bytes += clr_op_size(op);
    add_waits(held, hold);
    join_line(g_rc_box_acquire(hold), ALL_OPS, &held->all);
    if (op->queue && clr_op_is_command(op)) {
        struct backlog *backlog = clr_entry_of(held->queues, op->queue);

        join_line(hold, QUEUE_COMMANDS, &backlog->commands);
        if (op->barrier)
            join_line(hold, QUEUE_BARRIERS, &backlog->barriers);
    }
    if (!write_key(op))
        return;
    if (!g_hash_table_contains(held->writes, write_key(op)))
        g_hash_table_insert(held->writes, write_key(op), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(held->writes, write_key(op)), hold);
}

static int pass_or_hold(struct clr_gates *gates, const struct clr_op *op, struct clr_error *err)
{
    enum fate fate = fate_of(gates->held, op);
    struct hold *hold = fate == PASSED ? NULL : g_rc_box_new0(struct hold);

    if (fate == HELD)
        hold_op(gates, hold, op);
    else if (fate == ABORTED)
        hold->has_ended = hold->is_aborted = true;
    set_maker(gates->held->events, op->event, hold);
    set_maker(gates->held->outputs, clr_read_of(op), hold);
    unref_hold(hold);
    return fate == PASSED ? pass(gates, op, err) : 0;
}

static gint compare_numbers(gconstpointer one, gconstpointer other, gpointer unused)
{
    (void)unused;
    return ((const struct hold *)one)->number < ((const struct hold *)other)->number ? -1 : 1;
}

static void end_wait(struct clr_held_ops *held, struct hold *hold, bool aborts)
{
    hold->is_aborted |= aborts;
    if ((--hold->open_waits && !aborts) || hold->is_due)
        return;
    hold->is_due = true;
    g_sequence_insert_sorted(held->due, hold, compare_numbers, NULL);
}

static void end_wait_for_output(struct clr_held_ops *held, struct hold *hold, bool aborts)
{
    if (hold->awaits_output)
        end_wait(held, hold, aborts);
    hold->awaits_output = false;
}

static void tell_waiters(struct clr_held_ops *held, struct hold *hold)
{
    hold->has_ended = true;
    for (const GSList *link = hold->readers; link; link = link->next)
        end_wait_for_output(held, link->data, hold->is_aborted);
    for (const GSList *link = hold->waiters; link; link = link->next) {
        struct hold *waiter = link->data;

        end_wait(held, waiter, hold->is_aborted && waiter->op && clr_op_is_command(waiter->op));
    }
    clear_hold(hold);
}

static void leave_line(struct clr_held_ops *held, struct line *line, GList *link)
{
    const struct hold *first;
    struct hold *waiter;

    g_queue_unlink(&line->members, link);
    first = g_queue_peek_head(&line->members);
    while ((waiter = g_queue_peek_head(&line->waiting)) &&
           (!first || waiter->number <= first->number)) {
        end_wait(held, waiter, false);
        unref_hold(g_queue_pop_head(&line->waiting));
    }
}

static int let_go(struct clr_gates *gates, struct hold *hold, struct clr_error *err)
{
    struct clr_held_ops *held = gates->held;
    struct clr_op *op = g_steal_pointer(&hold->op);
    GPtrArray *writes = g_hash_table_lookup(held->writes, write_key(op));
    int status;

    gates->held_bytes -= clr_op_size(op);
    if (writes && g_ptr_array_remove_fast(writes, hold) && !writes->len)
        g_hash_table_remove(held->writes, write_key(op));
    for (size_t kind = 0; kind < LINE_KINDS; kind++)
        if (hold->lines[kind])
            leave_line(held, hold->lines[kind], &hold->links[kind]);
    tell_waiters(held, hold);
    status = hold->is_aborted ? 0 : pass(gates, op, err);
    clr_op_free(op);
    unref_hold(hold);
    return status;
}

static void add_user_event(struct clr_gates *gates, const struct clr_event *event)
{
    struct hold *hold = g_rc_box_new0(struct hold);

    if (!gates->held) {
        gates->held = g_new(struct clr_held_ops, 1);
        *gates->held = (struct clr_held_ops){
            .queues = clr_object_table_new(CLR_OBJECT_QUEUE, sizeof(struct backlog), clear_backlog),
            .events = clr_object_table_new(CLR_OBJECT_EVENT, sizeof(struct maker), clear_maker),
            .outputs = clr_object_table_new(CLR_OBJECT_OUTPUT, sizeof(struct maker), clear_maker),
            .writes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
            .due = g_sequence_new(NULL)};
    }
    set_maker(gates->held->events, event, hold);
    unref_hold(hold);
}

/* An op waits only for earlier ones, so those that become due go on in the order in which they
 * came.
 */
static int set_event(struct clr_gates *gates, const struct clr_op *op, struct clr_error *err)
{
    struct clr_held_ops *held = gates->held;
    struct hold *event = held ? maker_of(held->events, op->event) : NULL;
    int status = 0;

    if (!is_open(event) || event->op)
        return 0;
    event->is_aborted = op->aborts;
    tell_waiters(held, event);
    while (status == 0 && !g_sequence_is_empty(held->due)) {
        GSequenceIter *first = g_sequence_get_begin_iter(held->due);
        struct hold *hold = g_sequence_get(first);

        g_sequence_remove(first);
        status = let_go(gates, hold, err);
    }
    return status;
}

static void rewrite(struct clr_gates *gates, const struct clr_transfer *change)
{
    const GPtrArray *writes =
        g_hash_table_lookup(gates->held->writes, GSIZE_TO_POINTER(change->write_id));

    for (guint i = 0; writes && i < writes->len; i++) {
        struct hold *hold = writes->pdata[i];
        struct clr_transfer *write = &hold->op->transfer;

        if (clr_transfer_size(write) != change->data.size)
            continue;
        gates->held_bytes -= clr_op_size(hold->op);
        clr_payload_assign(&write->data, &change->data);
        gates->held_bytes += clr_op_size(hold->op);
        write->awaits_bytes = false;
        if (write->output)
            write->reworked = g_steal_pointer(&write->output);
        end_wait_for_output(gates->held, hold, false);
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
    case CLR_OP_INPUT:
        return 0;
    case CLR_OP_REWRITE:
        if (gates->held)
            rewrite(gates, &op->transfer);
        return 0;
    default:
        return gates->held ? pass_or_hold(gates, op, err) : pass(gates, op, err);
    }
}

void clr_gates_clear(struct clr_gates *gates)
{
    g_autofree struct clr_held_ops *held = g_steal_pointer(&gates->held);
    GList *link;

    if (!held)
        return;
    clr_object_table_free(held->queues);
    clr_object_table_free(held->events);
    clr_object_table_free(held->outputs);
    g_hash_table_unref(held->writes);
    g_sequence_free(held->due);
    g_queue_clear_full(&held->all.waiting, unref_hold);
    /* From the oldest on, no hold has the last reference to another, so nothing recurses. */
    while ((link = g_queue_pop_head_link(&held->all.members))) {
        struct hold *hold = link->data;

        clr_op_free(hold->op);
        unref_hold(hold);
    }
}
