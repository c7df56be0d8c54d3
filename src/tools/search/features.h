/* The numbers by which a model tells how alike two points are. A coordinate gives several, and the
 * model learns which of them matter. Two points differ in a feature by at most 1. */
#ifndef CLR_TOOLS_SEARCH_FEATURES_H
#define CLR_TOOLS_SEARCH_FEATURES_H

#include "tools/search/coordinates.h"

enum clr_feature_kind {
    CLR_FEATURE_POSITION,  /* how far along its axis a number is */
    CLR_FEATURE_IDENTITY,  /* which value it is; all others are equally far from it */
    CLR_FEATURE_ALIGNMENT, /* how far a whole number is from being a power of two */
    CLR_FEATURE_PART,      /* one of the numbers in a text such as 16x4 or float8 */
};

struct clr_feature {
    enum clr_feature_kind kind;
    size_t coordinate;
    double *values; /* by level; NULL if the value is the level times `step` */
    double step;
};

/* Returns an array of struct clr_feature. */
GArray *clr_features_new(const struct clr_coordinates *coordinates);

/* Fills one value for each feature. */
void clr_features_at(const GArray *features, const uint32_t *levels, double *values);

/* An axis with so many numbers stands for a continuous one. */
static inline bool clr_is_fine(const struct clr_coordinate *coordinate)
{
    return coordinate->is_ordered && coordinate->count > 48;
}

#endif
