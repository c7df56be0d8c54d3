/* Fits a file to one of the program's uploads: raw bytes, a NumPy array or a PNG. */
#ifndef CLR_PATCH_INPUT_FILE_H
#define CLR_PATCH_INPUT_FILE_H

#include "graph/resolve/input_list.h"
#include "patch/array_spec.h"
#include "patch/datafile.h"

/* What a file must fit. */
struct clr_input_layout {
    size_t number;
    size_t size;
    struct clr_grid grid;
    struct clr_type type;        /* It is not known unless a kernel or an image says. */
    struct clr_array_spec given; /* This is what the layout: patches say. */
};

struct clr_input_file {
    struct clr_array array; /* A PNG's has no bytes, unless the checks needed its pixels. */
    GBytes *png;            /* It is NULL for any other file. */
    const char *channels;   /* The pixels go into this order, unless it is NULL. */
};

/* Finds all that is wrong with the file, but for damage to a PNG's pixels. Any thread may call
 * these. Clear the file even after a failure. */
int clr_input_file_open(struct clr_input_file *file, const char *path,
                        const struct clr_input_layout *layout, struct clr_error *err);
void clr_input_file_clear(struct clr_input_file *file);

/* Returns the upload's bytes, or NULL. */
GBytes *clr_input_file_bytes(const struct clr_input_file *file,
                             const struct clr_input_layout *layout, struct clr_error *err);

/* Fails unless an array's elements can be the upload's. Raw bytes always can. */
int clr_check_input_type(const struct clr_array *array, const struct clr_input_layout *layout,
                         struct clr_error *err);

#endif
