#include "patch/addressing.h"

#include "clc/value_flow.h"
#include "graph/source/source.h"

static bool is_computed(const struct clr_plan *plan, const struct clr_value *arg)
{
    return arg->kind == CLR_VALUE_MEMORY && clr_plan_is_per_point(plan, arg->memory);
}

/* `seen` has the launches that were alike enough to give the same answer, which was no. */
static bool values_may_reach_addresses(const struct clr_plan *plan, const struct clr_launch *launch,
                                       bool doubt_counts, GHashTable *seen)
{
    const struct clr_kernel *kernel = launch->kernel;
    g_autofree char *changes = g_strnfill(kernel->count, CLR_SAME_ARGUMENT);
    g_autoptr(clr_outline) outline = NULL;

    for (size_t i = 0; i < kernel->count; i++) {
        if (launch->args[i].patched)
            changes[i] = CLR_OTHER_ARGUMENT;
        else if (is_computed(plan, &launch->args[i]))
            changes[i] = CLR_OTHER_CONTENTS;
    }
    if (!g_hash_table_add(
            seen, g_strdup_printf("%p %s %s", (void *)kernel->program, kernel->name, changes)))
        return false;
    outline = clr_kernel_outline(kernel->program, kernel->name);
    return (doubt_counts ? clr_changes_may_reach_addresses : clr_contents_plainly_reach_addresses)(
        outline, kernel->name, (struct clr_params){kernel->count, kernel->params}, changes);
}

static bool changes_shape(const struct clr_launch *launch)
{
    bool changes = launch->range_patched || launch->kernel->program->patches;

    for (size_t i = 0; i < launch->kernel->count; i++)
        changes |= launch->args[i].patched && launch->args[i].kind == CLR_VALUE_MEMORY;
    return changes;
}

static bool has_patched_launch(const GPtrArray *ops)
{
    for (guint i = 0; i < ops->len; i++)
        if (clr_launch_of(ops->pdata[i]) && clr_launch_is_patched(clr_launch_of(ops->pdata[i])))
            return true;
    return false;
}

bool clr_patches_may_change_addresses(const struct clr_plan *plan, bool only_pictures_vary)
{
    bool doubt_counts = !only_pictures_vary || has_patched_launch(plan->body);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < plan->body->len; i++) {
        const struct clr_op *op = plan->body->pdata[i];

        if (op->kind == CLR_OP_LAUNCH &&
            (op->launch.address_space || changes_shape(&op->launch) ||
             values_may_reach_addresses(plan, &op->launch, doubt_counts, seen)))
            return true;
    }
    return false;
}
