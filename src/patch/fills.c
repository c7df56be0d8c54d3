#include "patch/fills.h"

#include "patch/inputs.h"
#include "patch/literal.h"

static int store_value(struct clr_patches *patches, const struct clr_patch *patch,
                       struct clr_type type, void *bytes, struct clr_error *err)
{
    struct clr_number number;

    if (!patch->formula)
        return clr_parse_literal(patch->value, type, bytes, err);
    if (clr_patch_number(patches, patch, NULL, &number, err) < 0)
        return -1;
    return clr_store_number(number, type.scalar, bytes, err);
}

/* Without an index, each element of the pattern gets the value. */
static int apply(struct clr_patches *patches, const struct clr_patch *patch, unsigned char *pattern,
                 size_t size, struct clr_error *err)
{
    struct clr_type type = clr_type_parse(patch->target.name);
    size_t own = type.scalar ? clr_type_size(type) : 0;
    bool has_index = *patch->target.path;
    size_t first = has_index ? g_ascii_strtoull(patch->target.path + 1, NULL, 10) : 0;
    unsigned char value[CLR_MAX_TYPE_SIZE];

    if (!own || size % own != 0 || first >= size / own)
        return clr_fail(err, CLR_BAD_INPUT, "its pattern has %zu bytes, and so no %s%s", size,
                        patch->target.name, patch->target.path);
    if (store_value(patches, patch, type, value, err) < 0)
        return -1;
    for (size_t i = first; i < (has_index ? first + 1 : size / own); i++)
        memcpy(pattern + i * own, value, own);
    return 0;
}

int clr_patch_fill(struct clr_patches *patches, const struct clr_op *op, struct clr_sink next,
                   struct clr_error *err)
{
    const struct clr_payload *recorded = &op->transfer.data;
    uint64_t number = patches->fills++;
    unsigned char pattern[CLR_MAX_TYPE_SIZE];
    struct clr_op patched = *op;

    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];

        if (!patch->target.kind->is_fill || !clr_target_selects(&patch->target, number))
            continue;
        if (!recorded->bytes || recorded->size > sizeof pattern)
            return clr_fail(err, CLR_BAD_INPUT, "%s: fill %zu has too long a pattern", patch->label,
                            number);
        if (!patched.transfer.patched)
            memcpy(pattern, recorded->bytes, recorded->size);
        patched.transfer.data = (struct clr_payload){.size = recorded->size, .bytes = pattern};
        patched.transfer.patched = true;
        if (apply(patches, patch, pattern, recorded->size, err) < 0)
            return clr_fail_in(err, "%s: in fill %zu", patch->label, number);
    }
    return next.take(next.context, &patched, err);
}
