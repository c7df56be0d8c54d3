/* What the comparator works on, and its parts: whether two numbers that differ may pass, and which
 * elements have only moved. Others use it through comparator.h. */
#ifndef CLR_VERIFY_CLOSENESS_H
#define CLR_VERIFY_CLOSENESS_H

#include "clc/layout.h"
#include "verify/tolerances.h"

/* How one output is compared. It may point into the cache, and needs no clearing. */
struct clr_comparator {
    const struct clr_scalar *scalar; /* It is uchar if the type of the elements is not known. */
    bool is_real;
    struct clr_bounds bounds;
    struct clr_layout layout; /* Its size is 0 if there is no padding to excuse. */
    bool is_retyped;          /* A rule has given the type, which may not suit other lanes. */
    size_t first;             /* The buffer has so many numbers before those of the output. */
    /* Where a rule allows any order, so many bytes move together, and stay within a block. */
    size_t group, block;
};

struct clr_arrays {
    const unsigned char *actual, *expected;
    size_t size;
    const unsigned char *left_out; /* If given, it marks the bytes that do not count. */
    const unsigned char *counted;  /* If given, it marks the only bytes that do. */
};

struct clr_distance {
    double ulp, absolute;
};

/* How many values of the type lie from one number to the other. */
double clr_steps_between(const struct clr_scalar *scalar, const void *one, const void *other);

/* The bounds on one pair of arrays, with what depends on all of their numbers. */
struct clr_closeness {
    const struct clr_comparator *comparator;
    struct clr_arrays arrays;
    const unsigned char *is_used; /* If given, it marks the layout's bytes that are no padding. */
    /* For each of the comparator's rules, its norms allow any two numbers to be this far apart. */
    double reach[CLR_MAX_RULES];
};

/* Sets `reach`. */
void clr_closeness_measure(struct clr_closeness *closeness);

static inline bool clr_is_padding(const struct clr_closeness *closeness, size_t at)
{
    return closeness->is_used &&
           !closeness->is_used[at % closeness->comparator->layout.element_size];
}

/* For the actual number at one byte, and the expected one at another. If they are real, finite and
 * not close, it raises `largest` to their distance. */
bool clr_is_close(const struct clr_closeness *closeness, size_t actual_at, size_t expected_at,
                  struct clr_distance *largest);

/* `wrong` marks the bytes that do not pass in their place. This clears the marks of each group of
 * numbers that passes in the place of another marked group. */
void clr_excuse_moved(const struct clr_closeness *closeness, unsigned char *wrong);

#endif
