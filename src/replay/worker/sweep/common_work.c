#include "replay/worker/sweep/common_work.h"

/* Each plan makes buffers of its own for snapshots, uploads and relays. `kept` leads from those of
 * the new plan to those of the old. */
static bool is_same_side(const struct clr_side *old, const struct clr_side *new, GHashTable *kept)
{
    const struct clr_memory *memory = new->memory;

    if (!old->memory || !memory)
        return old->memory == memory;
    if (memcmp(&old->place, &new->place, sizeof old->place) != 0)
        return false;
    if (!memory->object.id && !old->memory->object.id && !memory->parent &&
        memory->size == old->memory->size && !g_hash_table_contains(kept, memory))
        g_hash_table_insert(kept, new->memory, old->memory);
    return old->memory == memory || old->memory == g_hash_table_lookup(kept, memory);
}

/* Neither op is patched, so their record decides the rest. */
static bool is_same_op(const struct clr_op *old, const struct clr_op *new, GHashTable *kept)
{
    if (old->kind != new->kind || old->record != new->record)
        return false;
    if (clr_launch_of(new))
        return old->launch.number == new->launch.number;
    return !clr_op_has_transfer(new) ||
           (memcmp(&old->transfer.extent, &new->transfer.extent, sizeof new->transfer.extent) ==
                0 &&
            is_same_side(&old->transfer.from, &new->transfer.from, kept) &&
            is_same_side(&old->transfer.to, &new->transfer.to, kept));
}

/* The op at an index into the prologue and then the body. NULL past the end. */
static struct clr_op *op_at(const struct clr_plan *plan, guint index)
{
    if (index < plan->prologue->len)
        return plan->prologue->pdata[index];
    index -= plan->prologue->len;
    return index < plan->body->len ? plan->body->pdata[index] : NULL;
}

/* The memory must still be there. A launch of the body also needs guards around its buffers, for
 * which there is no room once they exist. */
static bool can_use(const struct clr_common_work *work, struct clr_memory *memory,
                    bool needs_guards)
{
    const struct clr_storage *storage =
        clr_executor_storage(work->executor, clr_memory_owner(memory));

    for (const struct clr_memory *part = memory; part; part = part->parent)
        if (g_hash_table_contains(work->last_uses, part))
            return false;
    return !needs_guards || memory->image.type || storage->padded || !storage->handle;
}

static bool serves(const struct clr_common_work *work, const struct clr_plan *plan,
                   GHashTable *kept)
{
    const struct clr_op *op;
    struct clr_memory *memory;

    if (!work->ops || work->ops->len != plan->common)
        return false;
    for (guint i = 0; i < plan->common; i++)
        if (!is_same_op(work->ops->pdata[i], op_at(plan, i), kept))
            return false;
    for (guint i = plan->common; (op = op_at(plan, i)); i++) {
        CLR_EACH_MEMORY (op, memory) {
            struct clr_memory *old = g_hash_table_lookup(kept, memory);

            if (!can_use(work, old ? old : memory, i >= plan->prologue->len && clr_launch_of(op)))
                return false;
        }
    }
    return true;
}

/* The rest of a plan names the buffers that the plan has made only as the sources of copies. */
static void take_out(struct clr_plan *plan, GHashTable *kept)
{
    struct clr_op *op;

    for (guint i = plan->common; (op = op_at(plan, i)); i++) {
        struct clr_memory *old =
            clr_op_has_transfer(op) ? g_hash_table_lookup(kept, op->transfer.from.memory) : NULL;

        if (old) {
            clr_unref(op->transfer.from.memory);
            op->transfer.from.memory = clr_ref(old);
        }
    }
    g_ptr_array_remove_range(plan->prologue, 0, plan->common);
    plan->common = 0;
}

static GHashTable *find_last_uses(const struct clr_plan *plan)
{
    GHashTable *last_uses = g_hash_table_new(NULL, NULL);
    const struct clr_op *op;
    struct clr_memory *memory;

    for (guint i = 0; (op = op_at(plan, i)); i++) {
        CLR_EACH_MEMORY (op, memory) {
            for (struct clr_memory *part = memory; part; part = part->parent)
                if (i < plan->common)
                    g_hash_table_insert(last_uses, part, GUINT_TO_POINTER(i + 1));
                else
                    g_hash_table_remove(last_uses, part);
        }
    }
    return last_uses;
}

struct clr_executor *clr_common_work_adopt(struct clr_common_work *work, struct clr_plan *plan,
                                           struct clr_device *device, struct clr_reader *reader)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);

    if (serves(work, plan, kept)) {
        take_out(plan, kept);
        return work->executor;
    }
    clr_common_work_clear(work);
    work->executor = clr_executor_new(device, reader, 0);
    if (plan->common) {
        work->ops = g_ptr_array_new_with_free_func(clr_op_free);
        work->last_uses = find_last_uses(plan);
    }
    return work->executor;
}

void clr_common_work_keep(struct clr_common_work *work, struct clr_op *op)
{
    struct clr_memory *memory;

    g_ptr_array_add(work->ops, op);
    CLR_EACH_MEMORY (op, memory) {
        for (const struct clr_memory *part = memory; part; part = part->parent)
            if (g_hash_table_lookup(work->last_uses, part) == GUINT_TO_POINTER(work->ops->len))
                clr_executor_drop(work->executor, part);
    }
}

void clr_common_work_clear(struct clr_common_work *work)
{
    g_clear_pointer(&work->executor, clr_executor_free);
    g_clear_pointer(&work->ops, g_ptr_array_unref);
    g_clear_pointer(&work->last_uses, g_hash_table_unref);
    work->padded = 0;
}
