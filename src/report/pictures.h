/* A grid of small pictures, which the page holds itself. */
#ifndef CLR_REPORT_PICTURES_H
#define CLR_REPORT_PICTURES_H

#include "patch/datafile.h"

/* An array as the grid shows it: at most 256 pixels on a side, each the mean of those under it. */
struct clr_thumbnail {
    size_t height, width, channels;
    double *values;
    bool is_field;     /* It has one number for each pixel, which is no shade of grey. */
    bool is_bytes;     /* Its values go from 0 to 255. */
    const char *order; /* It is an order such as "bgr", or NULL for PNG's. */
    char *caption;
};

/* Some arrays hold shades from 0 to 255 that stand for the values from `black` to `white`. */
struct clr_shades {
    double black, white;
};

/* Returns false unless the array is a picture, or a volume, which gives its middle slice. `shades`
 * may be NULL. */
bool clr_thumbnail_make(struct clr_thumbnail *thumbnail, const struct clr_array *array,
                        const struct clr_shades *shades);
void clr_thumbnail_clear(void *thumbnail);

/* There is at least one, and all are of one output. Fields share a colour bar with that name. */
void clr_add_pictures(GString *page, const char *name, const GArray *thumbnails);

#endif
