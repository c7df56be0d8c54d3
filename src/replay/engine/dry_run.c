#include "replay/engine/dry_run.h"

#include "graph/access.h"

static bool has_memory(const struct clr_dry_run *dry_run, const struct clr_memory *memory)
{
    for (size_t i = 0; i < dry_run->count; i++)
        if (dry_run->memories[i].memory == memory)
            return true;
    return false;
}

int clr_dry_run_begin(struct clr_dry_run *dry_run, struct clr_executor *executor,
                      const struct clr_op *op, struct clr_error *err)
{
    const struct clr_launch *launch = &op->launch;

    *dry_run = (struct clr_dry_run){
        .executor = executor,
        .launch = {.kind = CLR_OP_LAUNCH, .direct = true, .record = op->record, .launch = *launch},
        .memories = g_new(struct clr_dry_run_memory, launch->kernel->count),
    };
    for (size_t i = 0; i < launch->kernel->count; i++) {
        struct clr_memory *memory = launch->args[i].memory;
        unsigned char *before;

        if (launch->args[i].kind != CLR_VALUE_MEMORY || memory->pipe.id ||
            !clr_may_write(launch->kernel, i, memory) || has_memory(dry_run, memory))
            continue;
        before = clr_executor_fetch(executor, memory, err);
        if (!before)
            return -1;
        dry_run->memories[dry_run->count++] = (struct clr_dry_run_memory){
            .memory = memory,
            .argument = i,
            .size = clr_whole_size(memory),
            .before = before,
        };
    }
    return 0;
}

void clr_dry_run_clear(struct clr_dry_run *dry_run)
{
    for (size_t i = 0; i < dry_run->count; i++)
        g_free(dry_run->memories[i].before);
    g_free(dry_run->memories);
    *dry_run = (struct clr_dry_run){0};
}

GPtrArray *clr_dry_run_run(const struct clr_dry_run *dry_run, struct clr_error *err)
{
    g_autoptr(GPtrArray) after = g_ptr_array_new_with_free_func(g_free);

    if (clr_execute(dry_run->executor, &dry_run->launch, err) < 0 ||
        clr_executor_finish(dry_run->executor, err) < 0)
        return NULL;
    for (size_t i = 0; i < dry_run->count; i++) {
        void *bytes = clr_executor_fetch(dry_run->executor, dry_run->memories[i].memory, err);

        if (!bytes)
            return NULL;
        g_ptr_array_add(after, bytes);
    }
    for (size_t i = 0; i < dry_run->count; i++)
        if (clr_executor_store(dry_run->executor, dry_run->memories[i].memory,
                               dry_run->memories[i].before, err) < 0)
            return NULL;
    return g_steal_pointer(&after);
}
