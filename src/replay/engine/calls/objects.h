/* The driver's handles, or the host's regions, by their ids in the trace. */
#ifndef CLR_REPLAY_ENGINE_CALLS_OBJECTS_H
#define CLR_REPLAY_ENGINE_CALLS_OBJECTS_H

#include "replay/engine/calls/arrays.h"
#include "trace/codec/functions.h"

struct clr_live {
    uint64_t id;
    enum clr_role role; /* It is that of a handle, or POINTER for a region. */
    bool is_skipped;    /* The call that made it was left out, and so are those that name it. */
    void *handle;
    unsigned references;           /* The program holds so many. */
    bool has_added_flag;           /* This memory was made from zeros, with CL_MEM_COPY_HOST_PTR. */
    struct clr_array array;        /* An array has this. */
    size_t row_pitch, slice_pitch; /* A map of an image has these. */
    size_t size;                   /* An array and an allocation have this. */
    uint64_t recorded_address;     /* An allocation has this. */
    GHashTable *sync_points;       /* A command buffer has the driver's, by the recorded ones. */
};

struct clr_live_objects {
    GHashTable *by_id;
    struct clr_live *recent[64]; /* This caches that table, by the id's low bits. */
};

void clr_live_objects_init(struct clr_live_objects *objects);

struct clr_live *clr_live_add(struct clr_live_objects *objects, uint64_t id, enum clr_role role,
                              void *handle);
void clr_live_remove(struct clr_live_objects *objects, uint64_t id);

/* These return NULL for an id that has none. */
static inline struct clr_live *clr_live_find(struct clr_live_objects *objects, uint64_t id)
{
    struct clr_live **recent = &objects->recent[id % CLR_COUNT(objects->recent)];

    if (!*recent || (*recent)->id != id)
        *recent = g_hash_table_lookup(objects->by_id, GSIZE_TO_POINTER(id));
    return *recent;
}

static inline void *clr_live_handle(struct clr_live_objects *objects, uint64_t id)
{
    const struct clr_live *live = id ? clr_live_find(objects, id) : NULL;

    return live ? live->handle : NULL;
}

/* It searches them all, and returns CLR_UNKNOWN_ID if none has the handle. */
uint64_t clr_live_id_of(const struct clr_live_objects *objects, const void *handle);

/* Releases the buffers and images that the program still held. */
void clr_live_release_memory(struct clr_live_objects *objects);

#endif
