/* Sizes of pixels and rectangles, on which the recorder and the replayer must agree. */
#ifndef CLR_TRACE_CODEC_GEOMETRY_H
#define CLR_TRACE_CODEC_GEOMETRY_H

#include "trace/codec/schema.h"

/* The bytes in one pixel of an OpenCL image format; 0 for a format that is not known here. */
size_t clr_pixel_size(uint64_t order, uint64_t channel_type);

/* The OpenCL C type that holds one stored channel, or one whole packed pixel. */
const char *clr_channel_type_name(uint64_t channel_type);

/* The bytes of an extent whose first dimension counts in units of `unit`. False on overflow. */
bool clr_extent_bytes(const struct clr_extent *extent, size_t unit, size_t *bytes);

/* The first byte of a rectangle in a buffer, and the one past its last. False if it is empty, its
 * rows overlap, or it overflows. */
bool clr_buffer_span(const struct clr_place *place, const struct clr_extent *extent, size_t *begin,
                     size_t *end);

#endif
