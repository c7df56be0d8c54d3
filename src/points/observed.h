/* Fits the file of rmse(OUT,file:PATH) to the elements that it is compared with. */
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

/* The values live in the file's array. */
struct clr_observed {
    struct clr_values values;
    bool is_whole; /* They still need the selection. */
};

/* The file has the selected elements, or all of them; for a series, once or for each member. */
int clr_observed_fit(struct clr_observed *observed, const struct clr_array *file, const char *path,
                     const struct clr_compared *compared, struct clr_error *err);

#endif
