#include "replay/worker/compare/snapshot.h"

struct clr_snapshot {
    struct clr_executor *executor;
    GArray *list;
    GPtrArray *contents;
};

static struct clr_memory *memory_at(const struct clr_snapshot *snapshot, guint index)
{
    return g_array_index(snapshot->list, struct clr_written_memory, index).memory;
}

static void keep_bytes(void *contents, const void *bytes, size_t size)
{
    g_ptr_array_add(contents, g_memdup2(bytes, size));
}

struct clr_snapshot *clr_snapshot_take(struct clr_executor *executor, GArray *list,
                                       struct clr_error *err)
{
    struct clr_snapshot *snapshot = g_new(struct clr_snapshot, 1);

    *snapshot = (struct clr_snapshot){.executor = executor,
                                      .list = g_array_ref(list),
                                      .contents = g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; snapshot && i < list->len; i++)
        if (clr_executor_view(executor, memory_at(snapshot, i), keep_bytes, snapshot->contents,
                              err) < 0)
            g_clear_pointer(&snapshot, clr_snapshot_free);
    return snapshot;
}

void clr_snapshot_free(struct clr_snapshot *snapshot)
{
    if (!snapshot)
        return;
    g_array_unref(snapshot->list);
    g_ptr_array_unref(snapshot->contents);
    g_free(snapshot);
}

struct comparison {
    const void *old;
    bool has_changed;
};

static void compare_bytes(void *pointer, const void *bytes, size_t size)
{
    struct comparison *comparison = pointer;

    comparison->has_changed = memcmp(comparison->old, bytes, size) != 0;
}

/* Of thousands of allocations, few have changed. */
int clr_snapshot_restore(const struct clr_snapshot *snapshot, struct clr_error *err)
{
    for (guint i = 0; i < snapshot->list->len; i++) {
        struct clr_memory *memory = memory_at(snapshot, i);
        struct comparison comparison = {.old = snapshot->contents->pdata[i]};

        if (clr_executor_view(snapshot->executor, memory, compare_bytes, &comparison, err) < 0 ||
            (comparison.has_changed &&
             clr_executor_store(snapshot->executor, memory, comparison.old, err) < 0))
            return -1;
    }
    return 0;
}
