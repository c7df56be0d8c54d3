/* Zeroes the data that is uploaded. */
#include "tools/reduce/reducer.h"

enum { PARTS = 8 };

/* A stretch of an upload that is not all zeros. */
struct part {
    char *bytes; /* They belong to the op. */
    size_t size;
};

static bool zero(struct clr_reducer *reducer, void *unused, void **items, size_t count)
{
    g_autoptr(GPtrArray) saved = g_ptr_array_new_with_free_func(g_free);
    struct part **parts = (struct part **)items;
    bool holds;

    (void)unused;
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(saved, g_memdup2(parts[i]->bytes, parts[i]->size));
        memset(parts[i]->bytes, 0, parts[i]->size);
    }
    holds = clr_reducer_try_edit(reducer);
    for (size_t i = 0; i < count && !holds; i++)
        memcpy(parts[i]->bytes, saved->pdata[i], parts[i]->size);
    return holds;
}

void clr_zero_uploads(struct clr_reducer *reducer)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ops = clr_editable_kept(&reducer->editable);

    /* Zeros can send a kernel out of bounds or into an endless loop. */
    for (guint i = 0; i < ops->len && reducer->check.is_in_bounds; i++) {
        struct clr_op *op = ops->pdata[i];
        g_autofree char *bytes = clr_editable_upload(&reducer->editable, op);
        size_t size = bytes ? op->transfer.data.size : 0;
        size_t step = (size / PARTS / sizeof(uint64_t) + 1) * sizeof(uint64_t);

        if (bytes)
            clr_payload_assign(&op->transfer.data, &(struct clr_payload){size, bytes});
        for (size_t at = 0; at < size; at += step) {
            struct part part = {(char *)op->transfer.data.bytes + at, MIN(step, size - at)};

            if (bytes[at] || memcmp(bytes + at, bytes + at + 1, part.size - 1) != 0)
                g_ptr_array_add(parts, g_memdup2(&part, sizeof part));
        }
    }
    clr_reduce_items(reducer, parts, zero, NULL);
}
