/* --verify: the recorded outputs, and whether a point's stay within the tolerance of them. */
#ifndef CLR_POINTS_VERIFY_H
#define CLR_POINTS_VERIFY_H

#include "verify/comparator.h"

struct clr_expected {
    size_t number, size;
    unsigned char *bytes;
    struct clr_comparator comparator;
    bool steers_host; /* A measure is the program's own only if this output is exact. */
    bool may_hold_markers;
};

/* What each point of a sweep is held against. */
struct clr_verification {
    GArray *expected;    /* of struct clr_expected */
    GHashTable *markers; /* by a launch's number: a GPtrArray of struct clr_marker */
};

/* Gives the marker for an element or pixel whose right value is at `right`: see markers.h. */
void clr_write_marker(const struct clr_comparator *comparator, const unsigned char *right,
                      unsigned char *marker, size_t size);

/* NULL if the bytes pass; else the point's status, to free. */
char *clr_verify(const struct clr_expected *expected, const unsigned char *bytes);

#endif
