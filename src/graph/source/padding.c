#include "graph/source/padding.h"

#include "base/texts.h"
#include "clc/declared.h"
#include "graph/source/source.h"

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

struct clr_param clr_declared_param(const struct clr_kernel *kernel, size_t index)
{
    g_autoptr(clr_outline) outline = NULL;
    struct clr_param param = kernel->params[index];

    if (*param.type)
        return param;
    outline = clr_kernel_outline(kernel->program, kernel->name);
    return clr_outline_defines(outline, kernel->name)
               ? clr_param_in_head(outline, kernel->name, index, kernel->count)
               : param;
}

const char *clr_full_argument_name(const struct clr_kernel *kernel, size_t index)
{
    g_autofree char *name = g_strconcat(kernel->name, ".", clr_argument_name(kernel, index), NULL);

    return clr_intern(name);
}

struct clr_padding_group *clr_padding_group_add(GPtrArray *groups, const struct clr_kernel *kernel,
                                                size_t index)
{
    g_autoptr(clr_outline) outline = clr_kernel_outline(kernel->program, kernel->name);
    struct clr_param param = clr_declared_param(kernel, index);
    struct clr_padding_group *group = g_new(struct clr_padding_group, 1);

    *group = (struct clr_padding_group){.name = clr_full_argument_name(kernel, index),
                                        .use = clr_padding_use_of(outline, kernel->name, &param)};
    g_ptr_array_add(groups, group);
    return group;
}
