/* The recorded process's end of the ring. One thread at a time reserves entries, and any number
 * fill them meanwhile. */
#ifndef CLR_TRACE_CODEC_RING_WRITER_H
#define CLR_TRACE_CODEC_RING_WRITER_H

#include "trace/codec/spool.h"

struct clr_ring_writer {
    /* The caller fills in these, and zeroes the rest. */
    const char *folder;
    unsigned process_index;
    size_t block_size;
    struct clr_ring_counts *counts;

    struct clr_ring_block *current;
    size_t used, entries;        /* These count the bytes and the pieces in the current block. */
    struct clr_ring_block *full; /* These wait to be used again, the oldest first. */
    struct clr_ring_block
        *spares;           /* These are full too, but some entries are still being filled. */
    unsigned files, turns; /* The blocks that were made, and the times that one was begun. */
    unsigned stalled_at;   /* 1 + the freed blocks when the collector last stood still */
    int error;
};

/* Returns the entry of the next piece, and where its bytes go. After a failure it returns NULL for
 * good, with an errno in the writer's `error`. */
struct clr_ring_entry *clr_ring_reserve(struct clr_ring_writer *writer, size_t size, char **bytes);

/* The entry and its bytes must not be touched after this. */
static inline void clr_ring_commit(struct clr_ring_entry *entry)
{
    atomic_store_explicit(&entry->state, CLR_RING_FILLED, memory_order_release);
}

/* Unmaps all blocks, in a forked child. */
void clr_ring_leave(struct clr_ring_writer *writer);

#endif
