#include "trace/piece_cache.h"

#include "base/cores.h"

enum {
    MOST_AHEAD = 24,
    /* A frame with more pieces may be large, so few of its kind are kept, and none is read ahead.
     */
    USUAL_PIECES = 64,
};

struct clr_piece_cache {
    struct clr_pool *pool;
    size_t ahead;
    uint64_t clock;
    struct clr_cached_frame slots[CLR_MOST_HELD_FRAMES + MOST_AHEAD];
};

static void load(struct clr_task *task)
{
    struct clr_cached_frame *slot = (struct clr_cached_frame *)task;

    slot->status = clr_pieces_load(&slot->pieces, slot->file, &slot->frame, &slot->error);
}

struct clr_piece_cache *clr_piece_cache_new(const struct clr_frame_file *file,
                                            struct clr_pool *pool)
{
    struct clr_piece_cache *cache = g_new0(struct clr_piece_cache, 1);

    cache->pool = pool;
    cache->ahead = MIN(4 * (clr_core_count() - 1), MOST_AHEAD);
    for (size_t i = 0; i < CLR_MOST_HELD_FRAMES + cache->ahead; i++) {
        cache->slots[i].task.run = load;
        cache->slots[i].file = file;
    }
    return cache;
}

void clr_piece_cache_free(struct clr_piece_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < CLR_MOST_HELD_FRAMES + cache->ahead; i++)
        clr_pieces_clear(&cache->slots[i].pieces);
    g_free(cache);
}

static struct clr_cached_frame *use(struct clr_piece_cache *cache, const struct clr_frame *frame,
                                    bool may_defer)
{
    size_t count = CLR_MOST_HELD_FRAMES + (frame->count <= USUAL_PIECES ? cache->ahead : 0);
    struct clr_cached_frame *oldest = NULL;

    for (struct clr_cached_frame *slot = cache->slots; slot < cache->slots + count; slot++) {
        if (slot->frame.count && slot->frame.first == frame->first) {
            slot->last_use = ++cache->clock;
            return slot;
        }
        if (!slot->is_held && (!oldest || slot->last_use < oldest->last_use))
            oldest = slot;
    }
    g_assert(oldest);
    clr_pool_cancel(cache->pool, &oldest->task);
    clr_pool_wait(cache->pool, &oldest->task);
    oldest->frame = *frame;
    oldest->last_use = ++cache->clock;
    if (may_defer)
        clr_pool_add(cache->pool, &oldest->task);
    else
        load(&oldest->task);
    return oldest;
}

struct clr_cached_frame *clr_piece_cache_hold(struct clr_piece_cache *cache,
                                              const struct clr_frame *frame, bool may_defer)
{
    struct clr_cached_frame *slot = use(cache, frame, may_defer);

    slot->is_held = true;
    return slot;
}

void clr_piece_cache_read_ahead(struct clr_piece_cache *cache, const struct clr_frame *frames,
                                size_t count)
{
    for (size_t i = 0; i < MIN(count, cache->ahead); i++)
        if (frames[i].type != CLR_FRAME_RAW_PIECES && frames[i].count <= USUAL_PIECES)
            use(cache, &frames[i], true);
}
