/* Keeps the latest frames of pieces in memory, and loads frames on other threads. */
#ifndef CLR_TRACE_PIECE_CACHE_H
#define CLR_TRACE_PIECE_CACHE_H

#include "base/pool.h"
#include "trace/piece_frames.h"

/* So many frames can be held at a time. */
enum { CLR_MOST_HELD_FRAMES = 8 };

struct clr_cached_frame {
    struct clr_task task; /* While it is pending, `status`, `error` and `pieces` are its own. */
    const struct clr_frame_file *file;
    struct clr_frame frame; /* Its count is 0 while this holds no frame. */
    int status;
    struct clr_error error;
    struct clr_pieces pieces;
    uint64_t last_use;
    bool is_held; /* The cache's user clears this when the frame may give way to another. */
};

struct clr_piece_cache;

/* The pool must be freed first. */
struct clr_piece_cache *clr_piece_cache_new(const struct clr_frame_file *file,
                                            struct clr_pool *pool);
void clr_piece_cache_free(struct clr_piece_cache *cache);

/* The frame is loaded once its task has been waited for. If it has to be loaded, that is done
 * at once unless `may_defer`. */
struct clr_cached_frame *clr_piece_cache_hold(struct clr_piece_cache *cache,
                                              const struct clr_frame *frame, bool may_defer);

/* Starts to decompress the first few of these frames, which are likely to be needed next. */
void clr_piece_cache_read_ahead(struct clr_piece_cache *cache, const struct clr_frame *frames,
                                size_t count);

#endif
