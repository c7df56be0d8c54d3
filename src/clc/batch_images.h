/* Lets the kernels of a batch use an image array where their source has an image2d_t. */
#ifndef CLR_CLC_BATCH_IMAGES_H
#define CLR_CLC_BATCH_IMAGES_H

#include "clc/outline.h"

/* Adds to a prelude that has clr_point. A source that uses its images in any other way than by the
 * standard's functions for float, int and uint does not build with it. `features` has bits of
 * enum clr_batch_feature. */
void clr_append_image_layers(GString *text, const struct clr_outline *outline, size_t features);

#endif
