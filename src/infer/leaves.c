#include "infer/leaves.h"

#include "base/texts.h"
#include "graph/source/source.h"

static void add_leaf(GArray *leaves, const GString *path, size_t offset,
                     const struct clr_scalar *scalar, size_t size)
{
    struct clr_leaf leaf = {
        .path = clr_intern(path->str), .offset = offset, .scalar = scalar, .size = size};

    g_array_append_val(leaves, leaf);
}

static void add_leaves(GArray *leaves, const struct clr_layout *layout, size_t offset,
                       GString *path)
{
    const struct clr_scalar *scalar = layout->type.scalar;
    gsize length = path->len;

    if (layout->rank || (scalar && layout->type.lanes > 1)) {
        struct clr_layout item = layout->rank ? clr_layout_row(layout)
                                              : clr_layout_of_type((struct clr_type){scalar, 1});

        for (size_t i = 0; i < (layout->rank ? layout->lengths[0] : layout->type.lanes); i++) {
            g_string_append_printf(path, "[%zu]", i);
            add_leaves(leaves, &item, offset + i * item.size, path);
            g_string_truncate(path, length);
        }
    } else if (scalar || !layout->members || layout->members->partial) {
        add_leaf(leaves, path, offset, scalar, layout->size);
    } else {
        for (guint i = 0; i < layout->members->items->len; i++) {
            const struct clr_member *member =
                &g_array_index(layout->members->items, struct clr_member, i);

            g_string_append_printf(path, ".%s", member->name);
            add_leaves(leaves, &member->layout, offset + member->offset, path);
            g_string_truncate(path, length);
        }
    }
}

static struct clr_layout layout_of_argument(const struct clr_value_series *series,
                                            struct clr_probe_cache *probes)
{
    const struct clr_kernel *kernel = series->kernel;
    const struct clr_program *unit =
        kernel->program ? clr_source_unit_of_kernel(kernel->program, kernel->name) : NULL;
    struct clr_layout layout;
    struct clr_error ignored;

    if (clr_probe_layout(probes, unit ? unit : kernel->program, kernel->params[series->index].type,
                         &layout, &ignored) < 0 ||
        layout.size != series->size)
        return (struct clr_layout){.size = series->size};
    return layout;
}

/* The size is 0 after the last guess. */
static struct clr_layout layout_of_fill(size_t size, size_t guess)
{
    static const char *const names[] = {"float", "double", "int", "long", "short", "uchar"};

    for (size_t i = 0; i < CLR_COUNT(names); i++) {
        struct clr_type type = clr_type_parse(names[i]);
        size_t own = type.scalar->size;

        if (size % own != 0 || (own < sizeof(float) && size != own) || guess-- > 0)
            continue;
        type.lanes = (unsigned)(size / own);
        return (struct clr_layout){.size = size, .type = type};
    }
    return (struct clr_layout){0};
}

GArray *clr_leaves_of(const struct clr_value_series *series, size_t guess,
                      struct clr_probe_cache *probes)
{
    g_autoptr(GString) path = g_string_new(NULL);
    struct clr_layout layout = {0};
    GArray *leaves;

    if (series->kind == CLR_SERIES_FILL)
        layout = layout_of_fill(series->size, guess);
    else if (series->kind == CLR_SERIES_MACRO && !guess)
        layout = clr_layout_of_type(clr_type_parse("double"));
    else if (!guess)
        layout = layout_of_argument(series, probes);
    if (!layout.size && guess)
        return NULL;
    layout.size = series->size;
    leaves = g_array_new(false, false, sizeof(struct clr_leaf));
    add_leaves(leaves, &layout, 0, path);
    return leaves;
}

/* A macro also changes each program that only uses its name. */
static bool needs_program(const struct clr_host_calls *calls, const struct clr_value_series *series)
{
    for (guint i = 0; i < calls->series->len; i++) {
        const struct clr_value_series *other = calls->series->pdata[i];

        if (other->kind != CLR_SERIES_FILL && other->program != series->program &&
            (series->macro || (other->kernel && other->kernel->name == series->kernel->name)))
            return true;
    }
    return false;
}

char *clr_leaf_target(const struct clr_host_calls *calls, const struct clr_value_series *series,
                      const struct clr_leaf *leaf, const struct clr_stride *stride)
{
    GString *target = g_string_new(NULL);

    if (series->kind == CLR_SERIES_FILL)
        g_string_append_printf(target, "fill:%s", leaf->scalar ? leaf->scalar->name : "uchar");
    else if (needs_program(calls, series))
        g_string_append_printf(target, "%zu/", series->program);
    if (series->kind == CLR_SERIES_MACRO)
        return g_string_free(g_string_append(g_string_append(target, "define:"), series->macro),
                             false);
    if (series->kernel)
        g_string_append(target, series->kernel->name);
    if (stride)
        g_string_append_printf(target, "@%zu", stride->first);
    if (stride && stride->last > stride->first)
        g_string_append_printf(target, "-%zu", stride->last);
    if (stride && stride->last > stride->first && stride->step > 1)
        g_string_append_printf(target, ":%zu", stride->step);
    if (series->kernel)
        g_string_append_printf(target, ".%s", clr_argument_name(series->kernel, series->index));
    return g_string_free(g_string_append(target, leaf->path), false);
}
