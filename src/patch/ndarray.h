/* The public struct clr_ndarray, in the terms of patches and outputs, and as numbers in a message.
 */
#ifndef CLR_PATCH_NDARRAY_H
#define CLR_PATCH_NDARRAY_H

#include "patch/outputs.h"

#include <clreplay/array.h>

/* It is NULL for bytes and texts. */
const struct clr_scalar *clr_scalar_of_element(enum clr_element element);

/* Says whether the element and the rank are possible, and the size fits into memory. */
bool clr_ndarray_is_valid(const struct clr_ndarray *array);

/* These give the elements, their bytes and the shape of the axes from `first_axis` on. */
size_t clr_ndarray_count(const struct clr_ndarray *array, size_t first_axis);
size_t clr_ndarray_size(const struct clr_ndarray *array, size_t first_axis);
struct clr_shape clr_ndarray_shape(const struct clr_ndarray *array, size_t first_axis);

bool clr_ndarrays_are_alike(const struct clr_ndarray *one, const struct clr_ndarray *other);

/* Returns a text to free, such as "float[64,64]". */
char *clr_ndarray_describe(const struct clr_ndarray *array);

/* Works as clr_type_output does, but leaves structs and the like without a type. */
int clr_type_output_if_known(struct clr_patches *patches, const char *name,
                             struct clr_output_choice *choice, struct clr_error *err);

/* Gives the element and the shape of an output whose size is known. */
struct clr_ndarray clr_ndarray_of_output(const struct clr_output_choice *output);

/* A list of shapes is an array of uint64_t. The second takes the first shape off the list, and
 * returns false if there is no valid one. */
void clr_shapes_add(GArray *shapes, const struct clr_ndarray *array);
bool clr_shapes_take(struct clr_numbers *shapes, struct clr_ndarray *array);

/* Makes the array of a worker's bytes, with the next of the shapes or, if that is NULL, as bytes.
 * Returns false if the two do not fit. */
bool clr_ndarray_of_shared(struct clr_numbers *shapes, const void *bytes, size_t size,
                           struct clr_ndarray *array);

#endif
