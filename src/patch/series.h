/* A series of outputs: a buffer after each of many launches, as in `step@*.v` or `step@0-99:10.v`,
 * or many of the program's reads, as in `read*` or `read0-9`. */
#ifndef CLR_PATCH_SERIES_H
#define CLR_PATCH_SERIES_H

#include "patch/outputs.h"

enum { CLR_MAX_SERIES = 100000 };

bool clr_names_series(const char *name);

/* Member i of a series is the launch or the read with the number first + i * step. */
struct clr_numbering {
    bool is_of_reads;
    uint64_t first, step;
};

struct clr_numbering clr_numbering_of_series(const char *name);

/* Does what clr_choose_output does, for each member. Returns an array of struct clr_output_choice,
 * whose numbers rise in equal steps, or NULL. */
GArray *clr_choose_series(struct clr_patches *patches, const char *name, struct clr_error *err);

#endif
