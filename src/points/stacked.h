/* The outputs of one point for --stack, as they travel with its row. Each comes with its type and
 * shape, since only a worker or a run of the program knows those. */
#ifndef CLR_POINTS_STACKED_H
#define CLR_POINTS_STACKED_H

#include "patch/outputs.h"

struct clr_stacked {
    const struct clr_scalar *scalar;
    struct clr_shape shape;
    const void *bytes;
    size_t size;
};

/* Adds the output for the stack with that path to a row's list, which may be NULL. */
int clr_stacked_add(GString **list, const char *path, const struct clr_output_choice *output,
                    const void *bytes, struct clr_error *err);

/* Adds those of another list. Either may be NULL. */
void clr_stacked_join(GString **list, const GString *more);

/* Returns false unless the list has a well-formed output for that path. */
bool clr_stacked_find(const GString *list, const char *path, struct clr_stacked *found);

void clr_stacked_free(void *list);

/* These turn the lists of all rows into the bytes of a message, and back. With no list, there are
 * no bytes. The second takes an array with a NULL for each row, and returns false for malformed
 * bytes.
 */
void clr_stacked_pack(const GPtrArray *lists, GString *bytes);
bool clr_stacked_unpack(GPtrArray *lists, const char *bytes, size_t size);

#endif
