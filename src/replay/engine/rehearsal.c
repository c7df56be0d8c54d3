#include "replay/engine/rehearsal.h"

#include "graph/access.h"

static struct clr_transfer whole_upload(struct clr_memory *memory, const void *bytes)
{
    struct clr_transfer write = {.to = clr_side_at(memory, 0), .extent = clr_whole_extent(memory)};

    write.data = (struct clr_payload){.size = clr_transfer_size(&write), .bytes = bytes};
    return write;
}

static bool has_memory(const struct clr_rehearsal *rehearsal, const struct clr_memory *memory)
{
    for (size_t i = 0; i < rehearsal->count; i++)
        if (rehearsal->memories[i].memory == memory)
            return true;
    return false;
}

int clr_rehearsal_begin(struct clr_rehearsal *rehearsal, struct clr_executor *executor,
                        const struct clr_op *op, struct clr_error *err)
{
    const struct clr_launch *launch = &op->launch;

    *rehearsal = (struct clr_rehearsal){
        .executor = executor,
        .launch = {.kind = CLR_OP_LAUNCH, .direct = true, .record = op->record, .launch = *launch},
        .memories = g_new(struct clr_rehearsal_memory, launch->kernel->count),
    };
    for (size_t i = 0; i < launch->kernel->count; i++) {
        struct clr_memory *memory = launch->args[i].memory;
        unsigned char *before;

        if (launch->args[i].kind != CLR_VALUE_MEMORY || memory->pipe.id ||
            !clr_may_write(launch->kernel, i, memory) || has_memory(rehearsal, memory))
            continue;
        before = clr_executor_fetch(executor, memory, err);
        if (!before)
            return -1;
        rehearsal->memories[rehearsal->count++] = (struct clr_rehearsal_memory){
            .memory = memory,
            .argument = i,
            .size = whole_upload(memory, NULL).data.size,
            .before = before,
        };
    }
    return 0;
}

void clr_rehearsal_clear(struct clr_rehearsal *rehearsal)
{
    for (size_t i = 0; i < rehearsal->count; i++)
        g_free(rehearsal->memories[i].before);
    g_free(rehearsal->memories);
    *rehearsal = (struct clr_rehearsal){0};
}

int clr_rehearsal_store(const struct clr_rehearsal *rehearsal, struct clr_memory *memory,
                        const void *bytes, struct clr_error *err)
{
    struct clr_op upload = {.kind = CLR_OP_WRITE,
                            .blocking = true,
                            .direct = true,
                            .record = rehearsal->launch.record,
                            .transfer = whole_upload(memory, bytes)};

    return clr_execute(rehearsal->executor, &upload, err);
}

GPtrArray *clr_rehearsal_run(const struct clr_rehearsal *rehearsal, struct clr_error *err)
{
    g_autoptr(GPtrArray) after = g_ptr_array_new_with_free_func(g_free);

    if (clr_execute(rehearsal->executor, &rehearsal->launch, err) < 0 ||
        clr_executor_finish(rehearsal->executor, err) < 0)
        return NULL;
    for (size_t i = 0; i < rehearsal->count; i++) {
        void *bytes = clr_executor_fetch(rehearsal->executor, rehearsal->memories[i].memory, err);

        if (!bytes)
            return NULL;
        g_ptr_array_add(after, bytes);
    }
    for (size_t i = 0; i < rehearsal->count; i++)
        if (clr_rehearsal_store(rehearsal, rehearsal->memories[i].memory,
                                rehearsal->memories[i].before, err) < 0)
            return NULL;
    return g_steal_pointer(&after);
}
