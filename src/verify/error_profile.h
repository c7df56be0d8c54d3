/* The errors and sizes of many numbers, in classes. They tell which floor each relative bound needs
 * beside it, and how much of the numbers the two would leave unchecked. */
#ifndef CLR_VERIFY_ERROR_PROFILE_H
#define CLR_VERIFY_ERROR_PROFILE_H

#include "clc/types.h"

/* Each class spans a factor of four. */
enum { CLR_ERROR_CLASSES = 28, CLR_SIZE_CLASSES = 96 };

/* A floor is a distance, or a part of the largest number of its own launch. */
enum clr_floor_unit { CLR_FLOOR_ABSOLUTE, CLR_FLOOR_OF_PEAK, CLR_FLOOR_UNITS };

/* It holds no pointers, since it passes from a worker to the host. */
struct clr_error_profile {
    /* These go by the error in ULP, and each member is the largest of its class. */
    struct clr_error_class {
        double ulp, distance[CLR_FLOOR_UNITS];
    } errors[CLR_ERROR_CLASSES];
    float sizes[CLR_FLOOR_UNITS][CLR_SIZE_CLASSES]; /* These count the numbers that are not 0. */
};

/* One ULP as a part of its number, at most. An integer's error counts in the ULP of a double. */
double clr_precision_of(const struct clr_scalar *scalar);

/* `peak` is the largest number of the same launch. */
void clr_profile_add_error(struct clr_error_profile *profile, double ulp, double distance,
                           double peak);
void clr_profile_add_number(struct clr_error_profile *profile, double value, double peak);

void clr_profile_add(struct clr_error_profile *sum, const struct clr_error_profile *more);

/* Each error is within `ulp` or within `floor`. Either may be 0. */
struct clr_cover {
    double ulp, floor;
    enum clr_floor_unit unit;
};

struct clr_cover_limits {
    double precision, margin;
    double ulp, part_of_peak; /* The bound and the floor are no wider than these. */
};

/* Finds the cover that leaves the least part of a number unchecked, on the mean over all numbers.
 * Returns false if none is within the limits. */
bool clr_tightest_cover(const struct clr_error_profile *profile, struct clr_cover_limits limits,
                        struct clr_cover *tightest);

#endif
