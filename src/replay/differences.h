/* An output that differs from the recording, as the user is told of it. */
#ifndef CLR_REPLAY_DIFFERENCES_H
#define CLR_REPLAY_DIFFERENCES_H

#include "replay/tolerance.h"

struct clr_difference {
    struct clr_output output; /* a copy, without its bytes and references */
    const char *how;          /* a static text, if no element can be named */
    const struct clr_scalar *scalar;
    size_t index, bytes;
    GString *value, *recorded;
    bool is_real;
    struct clr_distance distance;
};

struct clr_difference *clr_difference_new(const struct clr_output *output, const char *how);
void clr_difference_free(void *difference);
/* `first` is the first of `count` differing bytes. */
void clr_difference_locate(struct clr_difference *difference, struct clr_elements elements,
                           size_t first, size_t count, bool is_real);
/* To the supervisor: as a note, and as data. */
void clr_difference_send(const struct clr_difference *difference);

#endif
