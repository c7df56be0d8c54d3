/* Data that users give and get: raw bytes, or NumPy arrays where the name ends in .npy. */
#ifndef CLR_PATCH_DATAFILE_H
#define CLR_PATCH_DATAFILE_H

#include "base/outfile.h"
#include "clc/types.h"

bool clr_is_npy_path(const char *path);

enum { CLR_MAX_AXES = 32 };

struct clr_array {
    GBytes *bytes;                   /* They are in C order and little-endian. */
    const struct clr_scalar *scalar; /* A raw file has NULL here, and has no shape. */
    size_t count, rank, shape[CLR_MAX_AXES + 1];
};

/* A complex number is two reals along one more axis. */
int clr_array_read(struct clr_array *array, const char *path, struct clr_error *err);

/* Fails unless the elements have the size of `wanted`, and both are reals or both integers. */
int clr_array_check_type(const struct clr_array *array, const struct clr_scalar *wanted,
                         struct clr_error *err);

/* Reads the contents for a buffer. An array's elements must fit `type`, unless that is a char type
 * or is not known. */
GBytes *clr_datafile_read(const char *path, struct clr_type type, struct clr_error *err);

/* Vectors become rows of a 2D array. */
int clr_datafile_write(struct clr_outfile *file, const char *path, struct clr_type type,
                       const void *bytes, size_t size, struct clr_error *err);

#endif
