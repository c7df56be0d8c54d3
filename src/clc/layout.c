#include "clc/layout.h"

struct clr_layout clr_layout_of_type(struct clr_type type)
{
    return (struct clr_layout){
        .size = clr_type_size(type), .element_size = clr_type_size(type), .type = type};
}

struct clr_layout clr_layout_row(const struct clr_layout *array)
{
    struct clr_layout row = *array;

    row.size /= row.lengths[0];
    memmove(row.lengths, row.lengths + 1, --row.rank * sizeof *row.lengths);
    return row;
}

char *clr_layout_name(const struct clr_layout *layout)
{
    GString *name = g_string_new(layout->members ? "struct" : "opaque");

    if (layout->type.scalar)
        g_string_assign(name, clr_type_name(layout->type));
    for (size_t i = 0; i < layout->rank; i++)
        g_string_append_printf(name, "[%zu]", layout->lengths[i]);
    return g_string_free(name, false);
}

static void append_padding(GString *table, const struct clr_members *members, size_t begin,
                           size_t end)
{
    if (begin < end)
        g_string_append_printf(table, "%6zu %5zu  (%s)\n", begin, end - begin,
                               members->partial ? "padding, or fields from a macro" : "padding");
}

static void append_members(GString *table, const struct clr_layout *layout, size_t offset,
                           const char *prefix)
{
    size_t end = offset;

    for (guint i = 0; i < layout->members->items->len; i++) {
        const struct clr_member *member =
            &g_array_index(layout->members->items, struct clr_member, i);
        g_autofree char *type = clr_layout_name(&member->layout);
        g_autofree char *inner =
            g_strconcat(prefix, member->name, member->layout.rank ? "[0]." : ".", NULL);
        size_t begin = offset + member->offset;

        append_padding(table, layout->members, end, begin);
        g_string_append_printf(table, "%6zu %5zu  %s %s%s\n", begin, member->layout.size, type,
                               prefix, member->name);
        if (member->layout.members)
            append_members(table, &member->layout, begin, inner);
        end = MAX(end, begin + member->layout.size);
    }
    append_padding(table, layout->members, end, offset + layout->element_size);
}

char *clr_layout_table(const struct clr_layout *layout)
{
    GString *table = g_string_new("offset  size  field\n");

    append_members(table, layout, 0, "");
    return g_strchomp(g_string_free(table, false));
}
