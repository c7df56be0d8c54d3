/* Data that users give and get: raw bytes, or by the name's ending NumPy arrays and PNG. */
#ifndef CLR_PATCH_DATAFILE_H
#define CLR_PATCH_DATAFILE_H

#include "graph/shape.h"

bool clr_is_npy_path(const char *path);
bool clr_is_png_path(const char *path);

/* Whether a file of that name says what its elements are. */
static inline bool clr_is_typed_path(const char *path)
{
    return clr_is_npy_path(path) || clr_is_png_path(path);
}

struct clr_array {
    GBytes *bytes;                   /* They are in C order and little-endian. */
    const struct clr_scalar *scalar; /* A raw file has NULL here, and has no shape. */
    size_t count;
    struct clr_shape shape;
    bool may_convert; /* A value that is no buffer takes its numbers in any type. */
};

/* From now on, `find` is asked for each array before a file is opened. It may be NULL. */
void clr_lend_arrays(bool (*find)(void *context, const char *path, struct clr_array *array),
                     void *context);

/* A complex number is two reals along one more axis. */
int clr_array_read(struct clr_array *array, const char *path, struct clr_error *err);

/* Fails unless the elements have the size of `wanted`, and both are reals or both integers. */
int clr_array_check_type(const struct clr_array *array, const struct clr_scalar *wanted,
                         struct clr_error *err);

/* Three lanes take the room of four, so an array of such vectors gets a fourth column of zeros. */
void clr_array_pad_lanes(struct clr_array *array, struct clr_type type);

/* Reads the contents for a buffer. An array's elements must fit `type`, unless that is a char type
 * or is not known. */
GBytes *clr_datafile_read(const char *path, struct clr_type type, struct clr_error *err);

/* Reads the header at the start of a .npy file that clreplay has written. The array gets no bytes.
 */
int clr_npy_describe(struct clr_array *array, const void *start, size_t size, size_t *offset,
                     struct clr_error *err);

/* Returns what comes before the elements in a .npy file, padded to at least that size. */
GString *clr_npy_header(const struct clr_scalar *scalar, const struct clr_shape *shape,
                        size_t least_size);

#endif
