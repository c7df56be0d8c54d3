/* Remembers decoded launches by their bytes. With deltas and steps, the launches of a loop are the
 * same few byte strings over and over, and decoding would be most of a replay's own cost. */
#ifndef CLR_TRACE_LAUNCH_CACHE_H
#define CLR_TRACE_LAUNCH_CACHE_H

#include "trace/codec/records.h"

enum { CLR_CACHED_LAUNCHES = 64, CLR_CACHED_ARGS = 8 };

struct clr_cached_launch {
    const void *bytes;
    size_t size;
    struct clr_command command;
    struct clr_launch_record launch;
    uint64_t site;
    struct clr_arg args[CLR_CACHED_ARGS];
    struct clr_cached_launch *following; /* the launch that came next the last time */
};

/* The cache points into one frame's bytes, so it must be zeroed for each frame. */
struct clr_launch_cache {
    struct clr_cached_launch slots[CLR_CACHED_LAUNCHES];
    size_t used;
    struct clr_cached_launch *latest;
    struct clr_arg returned_args[CLR_CACHED_ARGS];
};

/* If `bytes` start with the expected launch, fills the record and returns that launch's size.
 * Otherwise it returns 0. The caller may change the record's arguments. */
size_t clr_launch_cache_find(struct clr_launch_cache *cache, const void *bytes, size_t size,
                             struct clr_record *record);

/* Offers a record that had to be decoded. */
void clr_launch_cache_add(struct clr_launch_cache *cache, const void *bytes, size_t size,
                          const struct clr_record *record);

#endif
