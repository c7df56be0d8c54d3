#include "tools/diff/buffers.h"

#include "graph/value_text.h"

struct clr_buffer_pairs clr_buffer_pairs_new(void)
{
    return (struct clr_buffer_pairs){{g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)}};
}

void clr_buffer_pairs_clear(struct clr_buffer_pairs *pairs)
{
    g_hash_table_unref(pairs->partners[0]);
    g_hash_table_unref(pairs->partners[1]);
}

static size_t start_of(const struct clr_memory *memory)
{
    return memory->offset - clr_memory_owner((struct clr_memory *)memory)->offset;
}

static bool have_one_format(const struct clr_memory *one, const struct clr_memory *other)
{
    return one->image.type == other->image.type && one->image.order == other->image.order &&
           one->image.channel_type == other->image.channel_type;
}

static bool have_one_shape(const struct clr_memory *one, const struct clr_memory *other)
{
    return one->size == other->size && one->flags == other->flags &&
           start_of(one) == start_of(other) && have_one_format(one, other) &&
           memcmp(&one->image.extent, &other->image.extent, sizeof one->image.extent) == 0;
}

enum clr_buffer_match clr_match_buffers(struct clr_buffer_pairs *pairs, struct clr_memory *one,
                                        struct clr_memory *other)
{
    struct clr_memory *owners[] = {clr_memory_owner(one), clr_memory_owner(other)};
    bool is_known = g_hash_table_lookup(pairs->partners[0], owners[0]) == owners[1];
    bool is_swapped = false;

    for (size_t side = 0; side < 2 && !is_known; side++) {
        void *earlier = g_hash_table_lookup(pairs->partners[side], owners[side]);

        is_swapped |= earlier != NULL;
        g_hash_table_remove(pairs->partners[!side], earlier);
    }
    for (size_t side = 0; side < 2 && !is_known; side++)
        g_hash_table_insert(pairs->partners[side], owners[side], owners[!side]);
    if (!have_one_shape(one, other) && (!is_known || one->parent || other->parent))
        return CLR_OTHER_SHAPE;
    return is_swapped ? CLR_OTHER_BUFFER : CLR_SAME_BUFFER;
}

char *clr_buffer_text(const struct clr_memory *memory, size_t offset,
                      const struct clr_memory *other)
{
    g_autofree char *name = clr_memory_text(memory, offset);
    GString *text = g_string_new(name);

    if (start_of(memory) != start_of(other))
        g_string_append_printf(text, ", from byte %zu of its parent", start_of(memory));
    if (memory->image.type && !have_one_format(memory, other))
        g_string_append_printf(text, ", order %#zx, type %#zx", memory->image.order,
                               memory->image.channel_type);
    if (memory->flags != other->flags)
        g_string_append_printf(text, ", flags %#zx", memory->flags);
    return g_string_free(text, false);
}
