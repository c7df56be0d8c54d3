#include "tools/view/command_fields.h"

#include "graph/value_text.h"

enum { MAX_OWN_FRAMES = 8 };

const char *const clr_range_fields[] = {"global", "local", "offset"};
const char *const clr_transfer_fields[] = {"from", "to", "bytes", "region", "pattern", "by"};

static char *sizes_text(const size_t *sizes, size_t count, char between)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < count && (sizes[0] || sizes[1] || sizes[2]); i++) {
        if (i)
            g_string_append_c(text, between);
        g_string_append_printf(text, "%zu", sizes[i]);
    }
    return g_string_free(text, false);
}

void clr_range_texts(const struct clr_range *range, char *texts[CLR_RANGE_FIELDS])
{
    texts[0] = sizes_text(range->global, range->dimensions, 'x');
    texts[1] = sizes_text(range->local, range->dimensions, 'x');
    texts[2] = sizes_text(range->offset, range->dimensions, ',');
}

static char *side_text(const struct clr_side *side)
{
    const size_t *origin = side->place.origin;
    g_autofree char *memory = NULL;
    g_autofree char *place = NULL;

    if (!side->memory)
        return NULL;
    if (clr_memory_is_allocation(side->memory))
        return clr_memory_text(side->memory, origin[0]);
    memory = clr_memory_text(side->memory, 0);
    place = sizes_text(origin, origin[1] || origin[2] || side->memory->image.type ? 3 : 1, ',');
    return g_strconcat(memory, *place ? ", at " : "", place, NULL);
}

static char *pattern_text(const struct clr_op *op)
{
    const struct clr_payload *pattern = &op->transfer.data;
    GString *text = g_string_new(NULL);

    if (op->kind == CLR_OP_FILL && pattern->bytes)
        clr_append_literal(text, (struct clr_type){0}, pattern->bytes, pattern->size);
    return g_string_free(text, false);
}

void clr_transfer_texts(const struct clr_op *op, char *texts[CLR_TRANSFER_FIELDS])
{
    static const char *const ways[] = {[CLR_INPUT_BY_CREATION] = "creation",
                                       [CLR_INPUT_BY_MAP] = "map",
                                       [CLR_INPUT_BY_STORE] = "store"};
    const struct clr_transfer *transfer = &op->transfer;
    const size_t *size = transfer->extent.size;

    texts[0] = side_text(&transfer->from);
    texts[1] = side_text(&transfer->to);
    texts[2] = g_strdup_printf("%zu", clr_transfer_size(transfer));
    texts[3] = size[1] > 1 || size[2] > 1 ? sizes_text(size, size[2] > 1 ? 3 : 2, 'x') : NULL;
    texts[4] = pattern_text(op);
    texts[5] = g_strdup(ways[transfer->way]);
}

/* A page has more room than a line of a log, and programs wrap OpenCL in layers of their own. */
char *clr_site_text(const struct clr_sites *sites, uint64_t site)
{
    const struct clr_site_frame *stack[CLR_MAX_STACK];
    size_t depth = clr_sites_stack(sites, site, true, stack);
    GString *text = g_string_new(NULL);

    for (size_t i = 0, shown = 0; i < depth && shown < MAX_OWN_FRAMES; i++) {
        if (!stack[i] || !stack[i]->is_own)
            continue;
        if (shown++)
            g_string_append(text, " < ");
        clr_append_site_frame(text, stack[i]);
    }
    if (!text->len)
        clr_append_site(text, sites, site);
    return g_string_free(text, false);
}
