#include "graph/shape.h"

#include <CL/cl.h>

#define ORDER(name, channels) \
    { \
        name, #name, channels \
    }

static const struct order {
    uint32_t value;
    const char *name, *channels;
} orders[] = {
    ORDER(CL_R, NULL),       ORDER(CL_A, NULL),         ORDER(CL_RG, NULL),
    ORDER(CL_RA, NULL),      ORDER(CL_INTENSITY, NULL), ORDER(CL_LUMINANCE, NULL),
    ORDER(CL_DEPTH, NULL),   ORDER(CL_RGB, NULL),       ORDER(CL_RGBA, "rgba"),
    ORDER(CL_BGRA, "bgra"),  ORDER(CL_ARGB, "argb"),    ORDER(CL_ABGR, "abgr"),
    ORDER(CL_sRGBA, "rgba"), ORDER(CL_sBGRA, "bgra"),
};

static const struct order *order_of(const struct clr_grid *grid)
{
    static const struct order unknown = {.name = "unknown"};

    for (size_t i = 0; i < CLR_COUNT(orders); i++)
        if (orders[i].value == grid->channel_order)
            return &orders[i];
    return &unknown;
}

struct clr_grid clr_grid_of_output(const struct clr_output *output)
{
    return (struct clr_grid){.rows = output->extent.size[1],
                             .slices = output->extent.size[2],
                             .pixel_size = (uint32_t)output->pixel_size,
                             .channel_order = (uint32_t)output->channel_order};
}

struct clr_grid clr_grid_of_upload(const struct clr_transfer *upload)
{
    const struct clr_memory *memory = upload->to.memory;

    return (struct clr_grid){.rows = upload->extent.size[1],
                             .slices = upload->extent.size[2],
                             .pixel_size = memory->image.type ? (uint32_t)memory->pixel_size : 0,
                             .channel_order = (uint32_t)memory->image.order};
}

size_t clr_guess_pitch(const struct clr_launch *launch, size_t index)
{
    const struct clr_memory *memory = launch->args[index].memory;
    const struct clr_value *next =
        index + 1 < launch->kernel->count ? &launch->args[index + 1] : NULL;
    const struct clr_range *range = &launch->range;
    uint32_t step = 0;

    if (memory->image.type)
        return 0;
    if (next && next->kind == CLR_VALUE_BYTES && next->size == sizeof step &&
        g_str_has_suffix(launch->kernel->params[index + 1].name, "step"))
        memcpy(&step, next->small, sizeof step);
    if (step)
        return step;
    return range->dimensions > 1 && range->global[1] && memory->size % range->global[1] == 0
               ? memory->size / range->global[1]
               : 0;
}

const char *clr_grid_channels(const struct clr_grid *grid)
{
    return order_of(grid)->channels;
}

const char *clr_grid_order_name(const struct clr_grid *grid)
{
    return grid->pixel_size ? order_of(grid)->name : NULL;
}

bool clr_shape_of_grid(struct clr_shape *shape, const struct clr_grid *grid, struct clr_type type,
                       size_t size)
{
    size_t element = clr_type_size(type);
    size_t item = grid->pixel_size && grid->pixel_size % element == 0 ? grid->pixel_size : element;
    size_t rows = grid->rows * grid->slices;
    bool has_rows = rows > 1 && size % rows == 0 && size / rows % item == 0;

    shape->rank = 0;
    if (has_rows && grid->slices > 1)
        clr_shape_append(shape, grid->slices);
    if (has_rows)
        clr_shape_append(shape, grid->rows);
    clr_shape_append(shape, size / (has_rows ? rows : 1) / item);
    if (item > type.scalar->size)
        clr_shape_append(shape, item / type.scalar->size);
    return has_rows;
}

size_t clr_shape_count(const struct clr_shape *shape)
{
    size_t count = 1;

    for (size_t i = 0; i < shape->rank; i++)
        if (!g_size_checked_mul(&count, count, shape->sizes[i]))
            return SIZE_MAX;
    return count;
}

char *clr_shape_text(const struct clr_shape *shape)
{
    GString *text = g_string_new("[");

    for (size_t i = 0; i < shape->rank; i++)
        g_string_append_printf(text, "%s%zu", i ? "," : "", shape->sizes[i]);
    g_string_append_c(text, ']');
    return g_string_free(text, false);
}
