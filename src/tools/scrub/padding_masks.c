#include "tools/scrub/padding_masks.h"

#include "graph/source/padding.h"

/* A struct that is larger than this counts as one whose layout cannot be had. */
enum { MAX_PERIOD = 64 << 20 };

static void free_mask(void *mask)
{
    g_free(((struct clr_padding_mask *)mask)->is_used);
    g_free(mask);
}

void clr_padding_masks_init(struct clr_padding_masks *masks, struct clr_probe_cache *probes)
{
    masks->probes = probes;
    masks->declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    masks->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_mask);
}

void clr_padding_masks_clear(struct clr_padding_masks *masks)
{
    g_hash_table_unref(masks->known);
    g_hash_table_unref(masks->declared);
}

/* Without its functions a program builds sooner, and builds even if one of them is at fault. */
static struct clr_layout ask(struct clr_probe_cache *probes, const struct clr_program *program,
                             const char *type)
{
    struct clr_question question = {.kind = CLR_PROBE_TYPE, .skip_code = true, .name = type};
    struct clr_error unknown;
    const struct clr_answer *answer = clr_probe(probes, program, question, &unknown);

    question.skip_code = false;
    if (!answer)
        answer = clr_probe(probes, program, question, &unknown);
    return answer ? answer->layout : (struct clr_layout){0};
}

static struct clr_padding_mask *new_mask(struct clr_layout layout)
{
    struct clr_padding_mask *mask = g_new0(struct clr_padding_mask, 1);
    size_t period = layout.element_size;

    if (!period || period > MAX_PERIOD || (!layout.type.scalar && !layout.members))
        return mask;
    mask->period = period;
    mask->is_used = memset(g_malloc(period), 1, period);
    clr_layout_copy_padding(&layout, NULL, mask->is_used, period);
    if (!memchr(mask->is_used, 0, period))
        g_clear_pointer(&mask->is_used, g_free);
    return mask;
}

static const char *declared_type(struct clr_padding_masks *masks, const struct clr_kernel *kernel,
                                 size_t index)
{
    char *key = g_strdup_printf("%zu %zu %s", kernel->program->record, index, kernel->name);
    const char *type = g_hash_table_lookup(masks->declared, key);

    if (!type)
        type = clr_declared_param(kernel, index).type;
    g_hash_table_insert(masks->declared, key, (void *)type);
    return type;
}

const struct clr_padding_mask *clr_padding_mask_of(struct clr_padding_masks *masks,
                                                   const struct clr_kernel *kernel, size_t index)
{
    const struct clr_program *program = kernel->program;
    const char *told = kernel->params[index].type;
    const char *type = *told ? told : declared_type(masks, kernel, index);
    struct clr_type built_in = clr_type_parse(strcmp(type, "void*") == 0 ? "uchar" : type);
    char *key = built_in.scalar ? g_strdup(clr_type_name(built_in))
                                : g_strdup_printf("%zu %s", program->record, type);
    struct clr_padding_mask *mask = g_hash_table_lookup(masks->known, key);

    if (mask) {
        g_free(key);
        return mask;
    }
    mask = new_mask(built_in.scalar || !masks->probes ? clr_layout_of_type(built_in)
                                                      : ask(masks->probes, program, type));
    g_hash_table_insert(masks->known, key, mask);
    return mask;
}

bool clr_padding_masks_equal(const struct clr_padding_mask *one,
                             const struct clr_padding_mask *other)
{
    if (one == other || !one->is_used || !other->is_used)
        return one->is_used == other->is_used;
    return one->period == other->period && memcmp(one->is_used, other->is_used, one->period) == 0;
}

bool clr_padding_mask_apply(const struct clr_padding_mask *mask, size_t phase, unsigned char *bytes,
                            size_t size)
{
    bool has_changed = false;

    for (size_t i = 0; i < size; i++, phase = phase + 1 < mask->period ? phase + 1 : 0) {
        if (!mask->is_used[phase] && bytes[i]) {
            bytes[i] = 0;
            has_changed = true;
        }
    }
    return has_changed;
}
