/* Drops commands, but none whose data a later one would then miss. */
#include "graph/access.h"
#include "graph/object_table.h"
#include "tools/reduce/reducer.h"

/* What the commands that stay have need of, on the way from the last op to the first. */
struct needs {
    struct clr_object_table *spans; /* They go on to read these spans of each root. */
    GHashTable *relayed;            /* They upload the bytes of these outputs. */
    GHashTable *defined;            /* These roots start with contents, which may do instead. */
};

static void clear_spans(void *spans)
{
    clr_spans_clear(spans);
}

/* A read needs nothing, as it keeps only the part that has not changed. */
static void add_needs(const struct needs *needs, const struct clr_op *op)
{
    struct clr_access access;

    if (clr_read_of(op) && !g_hash_table_contains(needs->relayed, op->transfer.output))
        return;
    if (clr_relayed_output(op))
        g_hash_table_add(needs->relayed, op->transfer.output);
    CLR_EACH_ACCESS (op, access)
        if (!access.reads)
            clr_spans_remove(clr_entry_of(needs->spans, access.root), access.span);
    CLR_EACH_ACCESS (op, access)
        if (access.reads)
            clr_spans_add(clr_entry_of(needs->spans, access.root), access.span);
}

static bool is_needed(const struct needs *needs, const struct clr_op *op)
{
    struct clr_access access;

    if (clr_read_of(op))
        return g_hash_table_contains(needs->relayed, op->transfer.output);
    CLR_EACH_ACCESS (op, access)
        if (access.writes &&
            clr_spans_touch(clr_entry_of(needs->spans, access.root), access.span) &&
            !(clr_launch_of(op) && g_hash_table_contains(needs->defined, access.root)))
            return true;
    return false;
}

/* Where the drivers show what a change does, a launch may go if it leaves no memory undefined. */
static bool keeps_inputs(const struct clr_reducer *reducer)
{
    const GPtrArray *ops = reducer->editable.ops;
    g_autoptr(GHashTable) relayed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    struct needs needs = {
        .spans = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(struct clr_spans), clear_spans),
        .relayed = relayed,
        .defined = defined};
    bool keeps = true;

    for (guint i = 0; i < ops->len && reducer->check.is_in_bounds; i++) {
        const struct clr_op *op = ops->pdata[i];

        if (clr_op_has_transfer(op) && op->transfer.initial)
            g_hash_table_add(defined, op->transfer.to.memory->root);
    }
    for (guint i = ops->len; i > 0 && keeps; i--) {
        const struct clr_op *op = ops->pdata[i - 1];

        if (!clr_op_is_command(op))
            continue;
        if (g_hash_table_contains(reducer->editable.dropped, op))
            keeps = !is_needed(&needs, op);
        else
            add_needs(&needs, op);
    }
    clr_object_table_free(needs.spans);
    return keeps;
}

static bool drop(struct clr_reducer *reducer, void *unused, void **ops, size_t count)
{
    (void)unused;
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(reducer->editable.dropped, ops[i]);
    if (keeps_inputs(reducer) && clr_reducer_try_edit(reducer))
        return true;
    for (size_t i = 0; i < count; i++)
        g_hash_table_remove(reducer->editable.dropped, ops[i]);
    return false;
}

/* Unless the drivers are compared, a read is what shows that a driver is right. */
static bool is_work(const struct clr_reducer *reducer, const struct clr_op *op)
{
    const struct clr_result_check *check = &reducer->check;

    if (clr_read_of(op) && op->direct && check->sessions[CLR_RIGHT_DRIVER])
        return check->shows_difference;
    return clr_op_is(op, CLR_TRAIT_USES_MEMORY) || op->kind == CLR_OP_BUILD;
}

void clr_drop_commands(struct clr_reducer *reducer)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_autoptr(GPtrArray) order = g_ptr_array_new();

    for (guint i = 0; i < reducer->editable.ops->len; i++) {
        struct clr_op *op = reducer->editable.ops->pdata[i];

        if (is_work(reducer, op))
            g_ptr_array_add(work, op);
        else if (!clr_op_has_transfer(op) && op->kind != CLR_OP_CREATE)
            g_ptr_array_add(order, op);
    }
    clr_reduce_items(reducer, work, drop, NULL);
    /* Where waits and markers order several commands, a race could stand in for the failure. */
    if (reducer->editable.is_serial || work->len <= 1)
        clr_reduce_items(reducer, order, drop, NULL);
}
