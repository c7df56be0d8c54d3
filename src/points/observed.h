/* Reads the file of rmse(OUT,file:PATH), and fits it to the elements that it is compared with. */
#ifndef CLR_POINTS_OBSERVED_H
#define CLR_POINTS_OBSERVED_H

#include "patch/datafile.h"
#include "points/selection.h"

/* What the file is compared with. */
struct clr_compared {
    const char *name;
    struct clr_values all;                 /* It has no bytes. */
    const struct clr_shape *shape;         /* It is NULL if any shape will do. */
    const struct clr_selection *selection; /* It is NULL if all elements count. */
    size_t member, members;                /* These give its place in a series. */
};

/* It takes raw bytes, .npy and PNG. */
int clr_observed_read(struct clr_array *file, const char *path, struct clr_error *err);

/* The values live in the file's array. */
struct clr_observed {
    struct clr_values values;
    bool is_whole; /* They still need the selection. */
};

/* The file has the selected elements, or all of them; for a series, once or for each member. */
int clr_observed_fit(struct clr_observed *observed, const struct clr_array *file, const char *path,
                     const struct clr_compared *compared, struct clr_error *err);

/* Puts the colours of a PNG that fits into the order of the channels that it is compared with.
 * `channels` are those of the output, as in "bgra". Call it once for the file. */
void clr_observed_order_colours(const struct clr_array *file, const struct clr_observed *observed,
                                const struct clr_selection *selection, const char *channels);

#endif
