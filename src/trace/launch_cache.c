#include "trace/launch_cache.h"

#include <string.h>

static bool starts_with(const void *bytes, size_t size, const struct clr_cached_launch *cached)
{
    return cached && cached->size <= size && memcmp(bytes, cached->bytes, cached->size) == 0;
}

size_t clr_launch_cache_find(struct clr_launch_cache *cache, const void *bytes, size_t size,
                             struct clr_record *record)
{
    struct clr_cached_launch *cached = cache->latest ? cache->latest->following : NULL;

    if (!starts_with(bytes, size, cached))
        return 0;
    cache->latest = cached;
    record->kind = CLR_LAUNCH;
    record->status = 0;
    record->is_from_later_release = false;
    record->command = cached->command;
    record->launch = cached->launch;
    record->stamp = (struct clr_stamp){.site = cached->site};
    record->launch.args.items = cache->returned_args;
    for (size_t i = 0; i < cached->launch.args.count; i++)
        cache->returned_args[i] = cached->args[i];
    return cached->size;
}

static struct clr_cached_launch *slot_for(struct clr_launch_cache *cache, const void *bytes,
                                          size_t size, const struct clr_record *record)
{
    struct clr_cached_launch *cached = cache->slots;

    for (; cached < cache->slots + cache->used; cached++)
        if (cached->size == size && starts_with(bytes, size, cached))
            return cached;
    cache->used++;
    *cached = (struct clr_cached_launch){.bytes = bytes,
                                         .size = size,
                                         .command.queue = record->command.queue,
                                         .launch = record->launch,
                                         .site = record->stamp.site};
    for (size_t i = 0; i < record->launch.args.count; i++)
        cached->args[i] = record->launch.args.items[i];
    return cached;
}

void clr_launch_cache_add(struct clr_launch_cache *cache, const void *bytes, size_t size,
                          const struct clr_record *record)
{
    struct clr_cached_launch *cached;

    /* Launches with events or times never repeat. Those of a frame that has filled the slots seldom
     * do. */
    if (record->kind != CLR_LAUNCH || record->status || record->command.event ||
        record->command.waits.count || record->launch.args.count > CLR_CACHED_ARGS ||
        record->stamp.time || record->stamp.duration || record->stamp.frames.count ||
        cache->used == CLR_CACHED_LAUNCHES)
        return;
    cached = slot_for(cache, bytes, size, record);
    if (cache->latest)
        cache->latest->following = cached;
    cache->latest = cached;
}
