/* Sizes of pixels and rectangles, on which the recorder and the replayer must agree. */
#ifndef CLR_TRACE_CODEC_GEOMETRY_H
#define CLR_TRACE_CODEC_GEOMETRY_H

#include "trace/codec/schema.h"

/* Returns the bytes in one pixel of an image format, or 0 for a format that is not known here. */
size_t clr_pixel_size(uint64_t order, uint64_t channel_type);

/* Returns the OpenCL C type that holds one stored channel, or one whole packed pixel. */
const char *clr_channel_type_name(uint64_t channel_type);

/* Finds the bytes of an extent whose width counts in units of `unit`. Returns false on overflow. */
bool clr_extent_bytes(const struct clr_extent *extent, size_t unit, size_t *bytes);

/* Finds the first byte of a rectangle in a buffer, and the one past its last. Returns false if the
 * rectangle is empty, its rows overlap, or it overflows. */
bool clr_buffer_span(const struct clr_place *place, const struct clr_extent *extent, size_t *begin,
                     size_t *end);

#endif
