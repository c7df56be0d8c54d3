#include "graph/value_text.h"

#include <CL/cl.h>

enum { MAX_SHOWN_BYTES = 128 };

static const char *qualifier_of(const struct clr_param *param)
{
    if (param->access == CL_KERNEL_ARG_ACCESS_READ_ONLY)
        return "read_only ";
    if (param->access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
        return "write_only ";
    if (param->access == CL_KERNEL_ARG_ACCESS_READ_WRITE)
        return "read_write ";
    if (param->address == CL_KERNEL_ARG_ADDRESS_CONSTANT)
        return "constant ";
    if (param->address == CL_KERNEL_ARG_ADDRESS_LOCAL)
        return "local ";
    if (param->address != CL_KERNEL_ARG_ADDRESS_GLOBAL)
        return "";
    return param->qualifiers & CL_KERNEL_ARG_TYPE_CONST ? "global const " : "global ";
}

char *clr_param_type_text(const struct clr_param *param)
{
    return g_strconcat(qualifier_of(param), *param->type ? param->type : "?", NULL);
}

char *clr_memory_text(const struct clr_memory *memory, size_t offset)
{
    const size_t *size = memory->image.extent.size;

    if (clr_memory_is_allocation(memory))
        return g_strdup_printf("byte %zu of allocation #%zu of %zu bytes", offset,
                               memory->object.id, memory->size);
    if (memory->pipe.id)
        return g_strdup_printf("pipe #%zu of %zu packets", memory->object.id, memory->pipe.packets);
    if (!memory->image.type)
        return g_strdup_printf("buffer #%zu of %zu bytes", memory->object.id, memory->size);
    if (size[2] > 1)
        return g_strdup_printf("image #%zu of %zux%zux%zu", memory->object.id, size[0], size[1],
                               size[2]);
    return g_strdup_printf("image #%zu of %zux%zu", memory->object.id, size[0], size[1]);
}

static char *bytes_text(const struct clr_value *value, struct clr_type type)
{
    GString *text;

    if (value->size > MAX_SHOWN_BYTES)
        return g_strdup_printf("%zu bytes", value->size);
    text = g_string_new(NULL);
    clr_append_literal(text, type, clr_value_bytes(value), value->size);
    return g_string_free(text, false);
}

char *clr_value_text(const struct clr_value *value, struct clr_type type)
{
    switch (value->kind) {
    case CLR_VALUE_BYTES:
        return bytes_text(value, type);
    case CLR_VALUE_LOCAL:
        return g_strdup_printf("local:%zu", value->size);
    case CLR_VALUE_NULL:
        return g_strdup("null");
    case CLR_VALUE_MEMORY:
        return clr_memory_text(value->memory, value->offset);
    case CLR_VALUE_DEVICE_QUEUE:
        return g_strdup("device queue");
    case CLR_VALUE_SAMPLER:
        return g_strdup_printf("sampler #%zu", value->object->id);
    default:
        return g_strdup("unset");
    }
}

static void append_sizes(GString *text, const char *label, const size_t *sizes, size_t dimensions)
{
    if (!sizes[0] && !sizes[1] && !sizes[2])
        return;
    g_string_append(text, label);
    for (size_t i = 0; i < dimensions; i++)
        g_string_append_printf(text, "%s%zu", i ? "x" : "", sizes[i]);
}

char *clr_range_text(const struct clr_range *range)
{
    GString *text = g_string_new(NULL);

    append_sizes(text, "global ", range->global, range->dimensions);
    append_sizes(text, ", local ", range->local, range->dimensions);
    append_sizes(text, ", offset ", range->offset, range->dimensions);
    return g_string_free(text, false);
}
