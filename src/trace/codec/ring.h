/* The ring: the part of a spool through which a process hands over the pieces of large payloads.
 *
 * Process P numbers its distinct pieces from 0, and puts them in that order into the blocks
 * `P.ring.0`, `P.ring.1`, ... A block has the bytes side by side from its start, so that they can
 * go to a file in one call, and their entries from its end downwards. Its last entry names the next
 * block. Once a checkpoint has all of a block it is used again, so that a stream of uploads touches
 * no new page. The ring has only as many blocks as the collector's lag asks for.
 *
 * A record names its pieces by number, and is committed only after they are filled. */
#ifndef CLR_TRACE_CODEC_RING_H
#define CLR_TRACE_CODEC_RING_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* Blocks from this number on are spares, which serve once while the collector stands still. */
enum { CLR_RING_BLOCKS = 64 };

/* This is in a process's slot of the control file. */
struct clr_ring_counts {
    _Alignas(64) _Atomic uint64_t pieces; /* Their entries are in place, but may not be filled. */
    _Atomic unsigned taken;               /* The collector has read so many blocks. */
    _Atomic unsigned freed;               /* Its checkpoint has so many. */
};

enum clr_ring_state { CLR_RING_FILLING, CLR_RING_FILLED, CLR_RING_LINK };

struct clr_ring_entry {
    _Atomic uint32_t state;
    uint32_t size;
    uint64_t number; /* It is the piece's, or in a link the next block's. */
};

/* A block is as a rule one frame of pieces, and a page for their entries. */
static inline size_t clr_ring_block_size(size_t segment_size)
{
    return segment_size / 2 + 4096;
}

static inline struct clr_ring_entry *clr_ring_entry_at(char *block, size_t block_size, size_t index)
{
    return (struct clr_ring_entry *)(void *)(block + block_size) - 1 - index;
}

#endif
