#include "trace/codec/geometry.h"

#include <CL/cl.h>

static const struct channel {
    cl_channel_type type;
    const char *name;
    unsigned size;
    bool packed;
} channels[] = {
    {CL_SNORM_INT8, "char", 1, false},       {CL_SIGNED_INT8, "char", 1, false},
    {CL_UNORM_INT8, "uchar", 1, false},      {CL_UNSIGNED_INT8, "uchar", 1, false},
    {CL_SNORM_INT16, "short", 2, false},     {CL_SIGNED_INT16, "short", 2, false},
    {CL_UNORM_INT16, "ushort", 2, false},    {CL_UNSIGNED_INT16, "ushort", 2, false},
    {CL_SIGNED_INT32, "int", 4, false},      {CL_UNSIGNED_INT32, "uint", 4, false},
    {CL_HALF_FLOAT, "half", 2, false},       {CL_FLOAT, "float", 4, false},
    {CL_UNORM_SHORT_565, "ushort", 2, true}, {CL_UNORM_SHORT_555, "ushort", 2, true},
    {CL_UNORM_INT_101010, "uint", 4, true},  {CL_UNORM_INT_101010_2, "uint", 4, true},
};

static const struct channel *find_channel(uint64_t type)
{
    for (size_t i = 0; i < CLR_COUNT(channels); i++)
        if (channels[i].type == type)
            return &channels[i];
    return NULL;
}

static size_t channel_count(uint64_t order)
{
    switch (order) {
    case CL_R:
    case CL_A:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH:
        return 1;
    case CL_RG:
    case CL_RA:
        return 2;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_sRGBA:
    case CL_sBGRA:
        return 4;
    default:
        return 0;
    }
}

size_t clr_pixel_size(uint64_t order, uint64_t channel_type)
{
    const struct channel *channel = find_channel(channel_type);

    if (!channel)
        return 0;
    return channel->packed ? channel->size : channel->size * channel_count(order);
}

const char *clr_channel_type_name(uint64_t channel_type)
{
    const struct channel *channel = find_channel(channel_type);

    return channel ? channel->name : NULL;
}

bool clr_extent_bytes(const struct clr_extent *extent, size_t unit, size_t *bytes)
{
    return !__builtin_mul_overflow(extent->size[0], unit, bytes) &&
           !__builtin_mul_overflow(*bytes, extent->size[1], bytes) &&
           !__builtin_mul_overflow(*bytes, extent->size[2], bytes);
}

static bool add_product(size_t *sum, size_t count, size_t pitch)
{
    size_t product;

    return !__builtin_mul_overflow(count, pitch, &product) &&
           !__builtin_add_overflow(*sum, product, sum);
}

bool clr_buffer_span(const struct clr_place *place, const struct clr_extent *extent, size_t *begin,
                     size_t *end)
{
    const size_t *size = extent->size;
    size_t row = place->row_pitch ? place->row_pitch : size[0];
    size_t rows = 0;
    size_t slice;

    if (!size[0] || !size[1] || !size[2] || row < size[0] || !add_product(&rows, size[1], row))
        return false;
    slice = place->slice_pitch ? place->slice_pitch : rows;
    *begin = place->origin[0];
    if ((size[2] > 1 && slice < rows) || !add_product(begin, place->origin[1], row) ||
        !add_product(begin, place->origin[2], slice))
        return false;
    *end = *begin;
    return add_product(end, size[0], 1) && add_product(end, size[1] - 1, row) &&
           add_product(end, size[2] - 1, slice);
}
