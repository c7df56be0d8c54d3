/* Makes PNG files in memory. Any thread of any process may call this. */
#ifndef CLR_PATCH_PNG_WRITER_H
#define CLR_PATCH_PNG_WRITER_H

#include "patch/outputs.h"

enum { CLR_MAX_PICTURE_SIDE = 1000000 };

/* The shape is rows and columns, and perhaps up to four channels. Those are in the order of
 * `channels`, or with NULL in PNG's: grey or red, green and blue, and then alpha.
 *
 * uchar and ushort keep their values. Other types become 8 bits: integers as they are if all are
 * from 0 to 255, reals from 0 to 1 if all lie there, and otherwise from the least to the greatest
 * finite value. The file's text "Range" has the two values that black and white stand for. */
GBytes *clr_png_encode(const struct clr_scalar *scalar, const struct clr_shape *shape,
                       const char *channels, const void *numbers, struct clr_error *err);

/* Both take an output that has its type and size. The first fails unless that is a picture. */
int clr_check_picture(const struct clr_output_choice *output, struct clr_error *err);
GBytes *clr_png_of_output(const struct clr_output_choice *output, const void *bytes,
                          struct clr_error *err);

#endif
