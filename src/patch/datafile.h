/* Data that users give and get: raw bytes, or NumPy arrays where the name ends in .npy. */
#ifndef CLR_PATCH_DATAFILE_H
#define CLR_PATCH_DATAFILE_H

#include "base/outfile.h"
#include "graph/types.h"

bool clr_is_npy_path(const char *path);

/* An array's elements must fit `type`, unless that is a char type or is not known. */
GBytes *clr_datafile_read(const char *path, struct clr_type type, struct clr_error *err);

/* Vectors become rows of a 2D array. */
int clr_datafile_write(struct clr_outfile *file, const char *path, struct clr_type type,
                       const void *bytes, size_t size, struct clr_error *err);

#endif
