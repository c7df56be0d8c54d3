/* Drops commands, but none whose data a later one would then miss. */
#include "graph/access.h"
#include "tools/reduce/reducer.h"

/* On the way from the last op to the first. */
struct needs {
    GHashTable *spans;   /* by root: what the commands that stay go on to read */
    GHashTable *relayed; /* a set of the outputs that they upload */
    GHashTable *defined; /* a set of the roots that start with contents; NULL if that is no help */
};

static void free_spans(void *spans)
{
    clr_spans_clear(spans);
    g_free(spans);
}

static struct clr_spans *needed_of(const struct needs *needs, struct clr_memory *root)
{
    struct clr_spans *spans = g_hash_table_lookup(needs->spans, root);

    if (!spans)
        g_hash_table_insert(needs->spans, root, spans = g_new0(struct clr_spans, 1));
    return spans;
}

/* A read needs nothing, as it keeps only the part that has not changed. */
static void add_needs(const struct needs *needs, const struct clr_op *op)
{
    struct clr_access access;

    if (op->kind == CLR_OP_WRITE && op->transfer.output) {
        g_hash_table_add(needs->relayed, op->transfer.output);
    } else if (op->kind == CLR_OP_READ &&
               !g_hash_table_contains(needs->relayed, op->transfer.output)) {
        return;
    }
    CLR_EACH_ACCESS (op, access)
        if (!access.reads)
            clr_spans_remove(needed_of(needs, access.root), access.span);
    CLR_EACH_ACCESS (op, access)
        if (access.reads)
            clr_spans_add(needed_of(needs, access.root), access.span);
}

static bool is_needed(const struct needs *needs, const struct clr_op *op)
{
    struct clr_access access;

    if (op->kind == CLR_OP_READ)
        return g_hash_table_contains(needs->relayed, op->transfer.output);
    CLR_EACH_ACCESS (op, access)
        if (access.writes && clr_spans_touch(needed_of(needs, access.root), access.span) &&
            !(op->kind == CLR_OP_LAUNCH && needs->defined &&
              g_hash_table_contains(needs->defined, access.root)))
            return true;
    return false;
}

/* Where the drivers show what a change does, a launch may go if it leaves no memory undefined. */
static bool keeps_inputs(const struct clr_reducer *reducer)
{
    const struct clr_editable *editable = &reducer->editable;
    g_autoptr(GHashTable) spans = g_hash_table_new_full(NULL, NULL, NULL, free_spans);
    g_autoptr(GHashTable) relayed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    struct needs needs = {.spans = spans,
                          .relayed = relayed,
                          .defined = reducer->check.is_in_bounds ? defined : NULL};

    for (guint i = 0; i < editable->ops->len; i++) {
        const struct clr_op *op = editable->ops->pdata[i];

        if (op->kind == CLR_OP_WRITE && op->transfer.initial)
            g_hash_table_add(defined, op->transfer.to.memory->root);
    }
    for (guint i = editable->ops->len; i > 0; i--) {
        const struct clr_op *op = editable->ops->pdata[i - 1];

        if (!clr_op_is_command(op))
            continue;
        if (!g_hash_table_contains(editable->dropped, op))
            add_needs(&needs, op);
        else if (is_needed(&needs, op))
            return false;
    }
    return true;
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

    if (op->kind == CLR_OP_READ && op->direct && check->sessions[CLR_RIGHT_DRIVER])
        return check->shows_difference;
    return op->kind < CLR_OP_MARKER || op->kind == CLR_OP_BUILD;
}

void clr_drop_commands(struct clr_reducer *reducer)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_autoptr(GPtrArray) order = g_ptr_array_new();

    for (guint i = 0; i < reducer->editable.ops->len; i++) {
        struct clr_op *op = reducer->editable.ops->pdata[i];

        if (is_work(reducer, op))
            g_ptr_array_add(work, op);
        else if (op->kind != CLR_OP_READ && op->kind != CLR_OP_RESULT && op->kind != CLR_OP_CREATE)
            g_ptr_array_add(order, op);
    }
    clr_reduce_items(reducer, work, drop, NULL);
    /* Else a race could stand in for the failure. */
    if (reducer->editable.is_serial || work->len <= 1)
        clr_reduce_items(reducer, order, drop, NULL);
}
