/* What earlier replays of one trace have shown at each place where memory differed. Each replay has
 * a process of its own, so this passes from one to the next in a file. */
#ifndef CLR_VERIFY_HISTORY_H
#define CLR_VERIFY_HISTORY_H

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* One buffer after one command, or one output. */
struct clr_location {
    uint64_t step, memory;
};

/* Starts zeroed. */
struct clr_location_history {
    struct clr_location location;
    uint64_t differing_replays; /* of the candidate */
    uint64_t tracked_replays;   /* those of them that are in `elements` */
    uint64_t late_elements;     /* that first varied after the first few replays */
    uint64_t values_digest;     /* of the candidate's elements, in any order */
    uint64_t own_new_values;    /* the most that one run of the baseline has had and another not */
    double own_distance;        /* the largest between two runs of the driver that is trusted */
    bool varies;                /* between runs of the driver that is trusted */
    bool values_vary;           /* and by more than the order of the elements */
    GBytes *elements;           /* NULL, or a packed array with the history of each */
};

struct clr_history {
    uint64_t replays; /* of the candidate, before this one */
    size_t size;      /* of all the packed arrays */
    GHashTable *locations;
};

/* An empty file is an empty history. Clear it even after a failure. */
int clr_history_load(struct clr_history *history, const char *path, struct clr_error *err);
int clr_history_save(const struct clr_history *history, const char *path, struct clr_error *err);
void clr_history_clear(struct clr_history *history);

bool clr_history_has_varied(const struct clr_history *history);

/* Adds the location if it is new. */
struct clr_location_history *clr_history_at(struct clr_history *history,
                                            struct clr_location location);

/* Takes the array in place of the location's old one. */
void clr_history_set_elements(struct clr_history *history, struct clr_location_history *location,
                              GBytes *elements);

#endif
