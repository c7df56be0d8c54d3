#include "baseline/tracks.h"

struct clr_tracks {
    struct clr_reader *reader;
    size_t struct_size;
    void (*forget)(void *track);
    GHashTable *by_id;
    GHashTable *by_owner; /* Each id has an array of tracks. */
};

struct clr_tracks *clr_tracks_new(struct clr_reader *reader, size_t struct_size,
                                  void (*forget)(void *track))
{
    struct clr_tracks tracks = {
        .reader = reader,
        .struct_size = struct_size,
        .forget = forget,
        .by_id = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .by_owner = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};

    return g_memdup2(&tracks, sizeof tracks);
}

static void restart(struct clr_track *track, const struct clr_payload *upload, uint64_t step)
{
    clr_payload_assign(&track->upload, upload);
    g_clear_pointer(&track->kept, g_free);
    track->step = step;
}

static void forget_track(void *id, void *track, void *tracks)
{
    (void)id;
    restart(track, &(struct clr_payload){0}, 0);
    if (((const struct clr_tracks *)tracks)->forget)
        ((const struct clr_tracks *)tracks)->forget(track);
}

void clr_tracks_free(struct clr_tracks *tracks)
{
    if (!tracks)
        return;
    g_hash_table_foreach(tracks->by_id, forget_track, tracks);
    g_hash_table_unref(tracks->by_id);
    g_hash_table_unref(tracks->by_owner);
    g_free(tracks);
}

void *clr_track_of(struct clr_tracks *tracks, struct clr_memory *memory)
{
    void *id = GSIZE_TO_POINTER(memory->object.id);
    struct clr_track *track = g_hash_table_lookup(tracks->by_id, id);
    void *owner;

    if (track)
        return track;
    track = g_malloc0(tracks->struct_size);
    *track = (struct clr_track){.id = memory->object.id,
                                .owner = clr_memory_owner(memory)->object.id,
                                .span = clr_memory_span(memory),
                                .size = clr_whole_size(memory)};
    owner = GSIZE_TO_POINTER(track->owner);
    g_hash_table_insert(tracks->by_id, id, track);
    if (!g_hash_table_contains(tracks->by_owner, owner))
        g_hash_table_insert(tracks->by_owner, owner, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(tracks->by_owner, owner), track);
    return track;
}

void *clr_next_overlapping(const struct clr_tracks *tracks, const struct clr_track *track,
                           size_t *cursor)
{
    const GPtrArray *all = g_hash_table_lookup(tracks->by_owner, GSIZE_TO_POINTER(track->owner));

    while (*cursor < all->len) {
        struct clr_track *other = all->pdata[(*cursor)++];

        if (other == track ||
            (other->span.begin < track->span.end && track->span.begin < other->span.end))
            return other;
    }
    return NULL;
}

static void release(struct clr_tracks *tracks, const struct clr_memory *memory)
{
    void *id = GSIZE_TO_POINTER(memory->object.id);
    struct clr_track *track = g_hash_table_lookup(tracks->by_id, id);
    void *owner = track ? GSIZE_TO_POINTER(track->owner) : NULL;
    GPtrArray *views = g_hash_table_lookup(tracks->by_owner, owner);

    if (!track)
        return;
    forget_track(id, track, tracks);
    if (track->lingers)
        return;
    g_ptr_array_remove(views, track);
    if (!views->len)
        g_hash_table_remove(tracks->by_owner, owner);
    g_hash_table_remove(tracks->by_id, id);
}

void *clr_tracks_follow(struct clr_tracks *tracks, const struct clr_op *op, uint64_t step)
{
    const struct clr_transfer *transfer = &op->transfer;
    struct clr_track *track;

    if (op->kind == CLR_OP_RELEASE)
        release(tracks, op->memory);
    if (op->kind != CLR_OP_WRITE || transfer->output || transfer->patched ||
        transfer->data.size != clr_whole_size(transfer->to.memory) ||
        transfer->data.size != clr_transfer_size(transfer))
        return NULL;
    track = clr_track_of(tracks, transfer->to.memory);
    restart(track, &transfer->data, step);
    return track;
}

unsigned char *clr_first_bytes(struct clr_reader *reader, const struct clr_payload *recorded,
                               size_t size, struct clr_error *err)
{
    return size && recorded && recorded->size == size ? clr_reader_load(reader, recorded, err)
                                                      : g_malloc0(size + 1);
}

unsigned char *clr_track_first_bytes(const struct clr_tracks *tracks, const struct clr_track *track,
                                     struct clr_error *err)
{
    return clr_first_bytes(tracks->reader, &track->upload, track->size, err);
}

unsigned char *clr_track_kept_bytes(const struct clr_tracks *tracks, struct clr_track *track,
                                    struct clr_error *err)
{
    if (!track->kept)
        track->kept = clr_track_first_bytes(tracks, track, err);
    return track->kept;
}
