/* An output that differs from the recording, as the user is told of it. */
#ifndef CLR_REPLAY_DIFFERENCES_H
#define CLR_REPLAY_DIFFERENCES_H

#include "replay/tolerance.h"

struct clr_difference {
    struct clr_output output; /* a copy, without its bytes and references */
    const char *how;          /* a static text, if no element can be named */
    const struct clr_scalar *scalar;
    size_t index, bytes, count; /* of the first element; and how much differs */
    uint64_t digest;
    const char *command; /* NULL, or the kind that has just made it */
    size_t pitch;        /* for the picture */
    char *picture;
    GString *value, *recorded;
    bool is_real;
    struct clr_distance distance;
};

struct clr_difference *clr_difference_new(const struct clr_output *output, const char *how);
void clr_difference_free(void *difference);
enum { CLR_NO_FILLER = -1 };

/* The first element is one that differs by more than bytes which equal `filler`. */
void clr_difference_locate(struct clr_difference *difference, struct clr_elements elements,
                           int filler, bool is_real);

/* To the supervisor: in words for the user, and as data. */
void clr_difference_note(const struct clr_difference *difference);
void clr_difference_send(const struct clr_difference *difference);

#endif
