#include "graph/source/layout.h"

struct clr_layout clr_layout_of_type(struct clr_type type)
{
    return (struct clr_layout){clr_type_size(type), clr_type_size(type), .type = type};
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

static void add_used(const struct clr_layout *layout, size_t offset, struct clr_spans *used)
{
    const struct clr_members *members = layout->members;
    struct clr_type type = layout->type;

    if (!members || members->partial) {
        size_t size = type.scalar ? type.scalar->size * type.lanes : layout->element_size;

        clr_spans_add(used, (struct clr_span){offset, offset + size});
        return;
    }
    for (guint i = 0; i < members->items->len; i++) {
        const struct clr_member *member = &g_array_index(members->items, struct clr_member, i);

        for (size_t at = 0; at < member->layout.size; at += member->layout.element_size)
            add_used(&member->layout, offset + member->offset + at, used);
    }
}

void clr_layout_used(const struct clr_layout *layout, struct clr_spans *used)
{
    add_used(layout, 0, used);
}

void clr_layout_copy_padding(const struct clr_layout *layout, const unsigned char *from,
                             unsigned char *to, size_t size)
{
    size_t step = layout->element_size;
    struct clr_spans used = {0};
    struct clr_span gap = {0};

    if (!step || size % step)
        return;
    clr_layout_used(layout, &used);
    while (clr_spans_gap(&used, (struct clr_span){gap.end, step}, &gap))
        for (size_t at = 0; at < size; at += step)
            for (size_t i = at + gap.begin; i < at + gap.end; i++)
                to[i] = from ? from[i] : 0;
    clr_spans_clear(&used);
}
