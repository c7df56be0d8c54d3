/* Makes PNG files in memory. Any thread of any process may call this. */
#ifndef CLR_PATCH_PNG_WRITER_H
#define CLR_PATCH_PNG_WRITER_H

#include "graph/shape.h"

enum { CLR_MAX_PICTURE_SIDE = 1000000 };

/* The shape is rows and columns, and perhaps up to four channels. Those are in the order of
 * `channels`, or with NULL in PNG's: grey or red, green and blue, and then alpha.
 *
 * uchar and ushort keep their values. Other types become 8 bits: integers as they are if all are
 * from 0 to 255, reals from 0 to 1 if all lie there, and otherwise from the least to the greatest
 * finite value. The file's text "Range" has the two values that black and white stand for. */
GBytes *clr_png_encode(const struct clr_scalar *scalar, const struct clr_shape *shape,
                       const char *channels, const void *numbers, struct clr_error *err);

/* Fails where that would for the shape. */
int clr_png_check_shape(const struct clr_shape *shape, const char *channels, struct clr_error *err);

#endif
