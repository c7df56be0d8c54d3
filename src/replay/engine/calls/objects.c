#include "replay/engine/calls/objects.h"

#include <CL/cl.h>

static void free_live(void *pointer)
{
    struct clr_live *live = pointer;

    if (live->sync_points)
        g_hash_table_unref(live->sync_points);
    g_free(live);
}

void clr_live_objects_init(struct clr_live_objects *objects)
{
    *objects =
        (struct clr_live_objects){.by_id = g_hash_table_new_full(NULL, NULL, NULL, free_live)};
}

struct clr_live *clr_live_add(struct clr_live_objects *objects, uint64_t id, enum clr_role role,
                              void *handle)
{
    struct clr_live *live = g_new(struct clr_live, 1);

    *live = (struct clr_live){.id = id, .role = role, .handle = handle, .references = 1};
    objects->recent[id % CLR_COUNT(objects->recent)] = live;
    g_hash_table_insert(objects->by_id, GSIZE_TO_POINTER(id), live);
    return live;
}

void clr_live_remove(struct clr_live_objects *objects, uint64_t id)
{
    objects->recent[id % CLR_COUNT(objects->recent)] = NULL;
    g_hash_table_remove(objects->by_id, GSIZE_TO_POINTER(id));
}

/* An object that is gone may have had the same handle, and then has a lower id. */
uint64_t clr_live_id_of(const struct clr_live_objects *objects, const void *handle)
{
    uint64_t id = 0;
    GHashTableIter iterator;
    void *pointer;

    if (!handle)
        return 0;
    g_hash_table_iter_init(&iterator, objects->by_id);
    while (g_hash_table_iter_next(&iterator, NULL, &pointer))
        if (((const struct clr_live *)pointer)->handle == handle)
            id = MAX(id, ((const struct clr_live *)pointer)->id);
    return id ? id : CLR_UNKNOWN_ID;
}

static void release_memory(void *id, void *pointer, void *unused)
{
    struct clr_live *live = pointer;

    (void)id, (void)unused;
    for (; live->role == CLR_ROLE_MEMORY && live->handle && live->references; live->references--)
        clReleaseMemObject(live->handle);
}

void clr_live_release_memory(struct clr_live_objects *objects)
{
    g_hash_table_foreach(objects->by_id, release_memory, NULL);
}
