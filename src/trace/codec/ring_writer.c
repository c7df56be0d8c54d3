#include "trace/codec/ring_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <utlist.h>

struct clr_ring_block {
    char *bytes;
    unsigned number;
    unsigned turn; /* So many blocks came before its latest use. */
    struct clr_ring_block *next;
};

static void free_block(const struct clr_ring_writer *writer, struct clr_ring_block *block)
{
    munmap(block->bytes, writer->block_size);
    free(block);
}

static bool is_filled(const struct clr_ring_writer *writer, const struct clr_ring_block *block)
{
    for (size_t index = 0;; index++) {
        uint32_t state = clr_ring_entry_at(block->bytes, writer->block_size, index)->state;

        if (state != CLR_RING_FILLED)
            return state == CLR_RING_LINK;
    }
}

static void unmap_filled_spares(struct clr_ring_writer *writer)
{
    for (struct clr_ring_block **link = &writer->spares; *link;) {
        struct clr_ring_block *block = *link;

        if (is_filled(writer, block)) {
            *link = block->next;
            free_block(writer, block);
        } else {
            link = &block->next;
        }
    }
}

static bool has_free_block(const struct clr_ring_writer *writer)
{
    return writer->full && writer->full->turn < writer->counts->freed;
}

/* TMPDIR may be memory, so a program that outruns the trace's disk is slowed to its pace. A
 * collector that stands still is not waited for again until it has freed a block. */
static void wait_for_collector(struct clr_ring_writer *writer)
{
    struct clr_ring_counts *counts = writer->counts;
    struct clr_patience patience = {0};

    while (!has_free_block(writer) && writer->stalled_at != counts->freed + 1)
        if (!clr_spool_pause(&patience, counts->taken))
            writer->stalled_at = counts->freed + 1;
}

static struct clr_ring_block *make_block(struct clr_ring_writer *writer)
{
    struct clr_ring_block *block = calloc(1, sizeof *block);

    if (block)
        block->bytes = clr_spool_map_file(writer->folder, CLR_SPOOL_BLOCK, writer->process_index,
                                          writer->files, writer->block_size, true);
    if (!block || !block->bytes) {
        writer->error = errno;
        free(block);
        return NULL;
    }
    if (writer->current)
        clr_spool_fault_in(block->bytes, writer->block_size);
    block->number = writer->files++;
    return block;
}

static struct clr_ring_block *take_block(struct clr_ring_writer *writer)
{
    struct clr_ring_block *block;

    if (writer->files >= CLR_RING_BLOCKS)
        wait_for_collector(writer);
    if (!has_free_block(writer))
        return make_block(writer);
    block = writer->full;
    writer->full = block->next;
    return block;
}

static struct clr_ring_entry *begin_entry(struct clr_ring_writer *writer, enum clr_ring_state state,
                                          uint64_t number, size_t size)
{
    struct clr_ring_entry *entry =
        clr_ring_entry_at(writer->current->bytes, writer->block_size, writer->entries++);

    atomic_store_explicit(&entry->state, state, memory_order_relaxed);
    entry->number = number;
    entry->size = (uint32_t)size;
    writer->used += size;
    return entry;
}

static void next_block(struct clr_ring_writer *writer)
{
    struct clr_ring_block *block = take_block(writer);

    if (!block)
        return;
    if (writer->current) {
        begin_entry(writer, CLR_RING_LINK, block->number, 0);
        if (writer->current->number < CLR_RING_BLOCKS)
            LL_APPEND(writer->full, writer->current);
        else
            LL_PREPEND(writer->spares, writer->current);
    }
    unmap_filled_spares(writer);
    block->turn = writer->turns++;
    writer->current = block;
    writer->used = writer->entries = 0;
}

struct clr_ring_entry *clr_ring_reserve(struct clr_ring_writer *writer, size_t size, char **bytes)
{
    uint64_t number = atomic_load_explicit(&writer->counts->pieces, memory_order_relaxed);
    struct clr_ring_entry *entry;
    /* This leaves room for the link. */
    size_t room = size + (writer->entries + 2) * sizeof *entry;

    if (!writer->error && (!writer->current || writer->used + room > writer->block_size))
        next_block(writer);
    if (writer->error || !writer->current)
        return NULL;
    *bytes = writer->current->bytes + writer->used;
    entry = begin_entry(writer, CLR_RING_FILLING, number, size);
    atomic_store_explicit(&writer->counts->pieces, number + 1, memory_order_release);
    return entry;
}

static void free_blocks(const struct clr_ring_writer *writer, struct clr_ring_block *list)
{
    struct clr_ring_block *block;
    struct clr_ring_block *following;

    LL_FOREACH_SAFE (list, block, following)
        free_block(writer, block);
}

void clr_ring_leave(struct clr_ring_writer *writer)
{
    if (writer->current)
        free_block(writer, writer->current);
    free_blocks(writer, writer->full);
    free_blocks(writer, writer->spares);
    *writer = (struct clr_ring_writer){0};
}
