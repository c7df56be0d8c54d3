/* The comparator's own parts: whether two numbers that differ may pass, and which elements have
 * only moved. Others use comparator.h. */
#ifndef CLR_VERIFY_CLOSENESS_H
#define CLR_VERIFY_CLOSENESS_H

#include "verify/comparator.h"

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
