/* Zeroes the data that is uploaded. */
#include "tools/reduce/reducer.h"

enum { PARTS = 8 };

/* A stretch of an upload that is not all zeros. */
struct part {
    struct clr_op *upload;
    struct clr_span span;
};

static bool zero(struct clr_reducer *reducer, void *unused, void **items, size_t count)
{
    g_autoptr(GPtrArray) saved = g_ptr_array_new_with_free_func(g_free);
    struct part **parts = (struct part **)items;
    bool holds;

    (void)unused;
    for (size_t i = 0; i < count; i++) {
        char *bytes = (char *)parts[i]->upload->transfer.data.bytes + parts[i]->span.begin;

        g_ptr_array_add(saved, g_memdup2(bytes, parts[i]->span.end - parts[i]->span.begin));
        memset(bytes, 0, parts[i]->span.end - parts[i]->span.begin);
    }
    holds = clr_reducer_try_edit(reducer);
    for (size_t i = 0; i < count && !holds; i++)
        memcpy((char *)parts[i]->upload->transfer.data.bytes + parts[i]->span.begin,
               saved->pdata[i], parts[i]->span.end - parts[i]->span.begin);
    return holds;
}

void clr_zero_uploads(struct clr_reducer *reducer)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ops = clr_editable_kept(&reducer->editable);

    /* Zeros can send a kernel out of bounds or into an endless loop. */
    for (guint i = 0; i < ops->len && reducer->check.is_in_bounds; i++) {
        struct clr_op *op = ops->pdata[i];
        size_t size = op->kind == CLR_OP_WRITE ? op->transfer.data.size : 0;
        size_t step = (size / PARTS / sizeof(uint64_t) + 1) * sizeof(uint64_t);
        struct clr_error err;
        g_autofree char *bytes = size ? clr_editable_bytes(&reducer->editable, op, &err) : NULL;

        if (bytes)
            clr_payload_assign(&op->transfer.data, &(struct clr_payload){size, bytes});
        for (size_t at = 0; bytes && at < size; at += step) {
            struct part part = {op, {at, MIN(at + step, size)}};

            if (bytes[at] || memcmp(bytes + at, bytes + at + 1, part.span.end - at - 1) != 0)
                g_ptr_array_add(parts, g_memdup2(&part, sizeof part));
        }
    }
    clr_reduce_items(reducer, parts, zero, NULL);
}
