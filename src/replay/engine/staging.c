#include "replay/engine/staging.h"

#include "replay/engine/memory.h"

enum {
    SMALLEST_PINNED = 256 << 10,
    MOST_PINNED = 128 << 20,
    /* Pinning a block costs as much as several transfers, so it must be earned by so many. */
    TRANSFERS_PER_PIN = 4,
};

/* It is reference-counted, since a loan may outlast the staging. */
struct block {
    GBytes *pinned;
    _Atomic bool is_lent;
};

static void clear_block(void *block)
{
    g_bytes_unref(((struct block *)block)->pinned);
}

static void release_block(void *block)
{
    g_atomic_rc_box_release_full(block, clear_block);
}

static void end_loan(void *block)
{
    ((struct block *)block)->is_lent = false;
    release_block(block);
}

static struct block *find_block(struct clr_staging *staging, size_t size)
{
    struct block *block;
    GBytes *pinned;

    for (const GSList *link = staging->blocks; link; link = link->next) {
        block = link->data;
        if (!block->is_lent && g_bytes_get_size(block->pinned) >= size)
            return block;
    }
    if (size > MOST_PINNED - staging->pinned_size ||
        staging->lent_size < TRANSFERS_PER_PIN * (staging->pinned_size + size))
        return NULL;
    pinned = clr_pinned_bytes(staging->device, size);
    /* A device that has refused once is not asked again. */
    staging->pinned_size = pinned ? staging->pinned_size + size : MOST_PINNED;
    if (!pinned)
        return NULL;
    block = g_atomic_rc_box_new0(struct block);
    block->pinned = pinned;
    staging->blocks = g_slist_append(staging->blocks, block);
    return block;
}

GBytes *clr_staging_lend(struct clr_staging *staging, size_t size, struct clr_error *err)
{
    struct block *block = size >= SMALLEST_PINNED ? find_block(staging, size) : NULL;
    void *bytes;

    staging->lent_size += size;
    if (block) {
        block->is_lent = true;
        return g_bytes_new_with_free_func(g_bytes_get_data(block->pinned, NULL), size, end_loan,
                                          g_atomic_rc_box_acquire(block));
    }
    bytes = g_try_malloc(MAX(size, 1));
    if (bytes)
        return g_bytes_new_take(bytes, size);
    clr_error_set(err, CLR_CANNOT_RUN, "out of host memory for a transfer of %zu bytes", size);
    return NULL;
}

void clr_staging_clear(struct clr_staging *staging)
{
    g_slist_free_full(g_steal_pointer(&staging->blocks), release_block);
}
