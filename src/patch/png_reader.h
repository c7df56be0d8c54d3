/* Reads PNG files from memory. The values are those that the file stores: no gamma, profile or
 * background changes them. */
#ifndef CLR_PATCH_PNG_READER_H
#define CLR_PATCH_PNG_READER_H

#include "patch/datafile.h"

/* The array gets uchar or ushort, and the shape of rows, columns and channels. Those are grey or
 * red, green and blue, and then any alpha. A palette gives its colours, and fewer than 8 bits are
 * scaled to 8.
 *
 * The array's bytes hold the first `rows` rows, or all if there are fewer or the file is
 * interlaced. With 0 it gets no bytes, and only the header is read. */
int clr_png_decode(struct clr_array *array, GBytes *file, size_t rows, struct clr_error *err);

/* Turns `size` bytes of a decoded picture with 3 or 4 channels into an order such as "bgr". */
void clr_reorder_channels(void *pixels, size_t size, size_t channel_size, const char *channels);

#endif
