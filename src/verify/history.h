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

/* It starts as zeros. */
struct clr_location_history {
    struct clr_location location;
    uint64_t differing_replays;    /* So many replays of the candidate have differed here. */
    uint64_t tracked_replays;      /* So many of those are in `elements`. */
    uint64_t late_elements;        /* So many first varied after the first few replays. */
    uint64_t values_digest;        /* It covers the candidate's elements, in any order. */
    uint64_t own_new_values;       /* No run of the baseline had more that another lacked. */
    double own_distance;           /* No two runs of the trusted driver were further apart. */
    bool varies;                   /* It varies between runs of the trusted driver. */
    bool values_vary;              /* More than the order of its elements varies. */
    GBytes *elements;              /* This packed array, if any, has the history of each. */
    GBytes *doubt, *sensitivities; /* These may be NULL: see verify/examined.h. */
};

struct clr_history {
    uint64_t replays; /* The candidate has had so many before this one. */
    size_t size;      /* All the packed arrays take so many bytes. */
    GHashTable *locations;
};

/* An empty file is an empty history. Clear it even after a failure. */
int clr_history_load(struct clr_history *history, const char *path, struct clr_error *err);
int clr_history_save(const struct clr_history *history, const char *path, struct clr_error *err);
void clr_history_clear(struct clr_history *history);

bool clr_history_has_varied(const struct clr_history *history);

/* Whether it has no room for further arrays. */
bool clr_history_is_full(const struct clr_history *history);

/* The last step that has a doubt, or 0. */
uint64_t clr_history_last_doubt(const struct clr_history *history);

/* Returns NULL if it has no such location. The history may be one that was never loaded. */
const struct clr_location_history *clr_history_find(const struct clr_history *history,
                                                    struct clr_location location);

/* Adds the location if it is new. */
struct clr_location_history *clr_history_at(struct clr_history *history,
                                            struct clr_location location);

/* Takes the array in place of one of a location's. */
void clr_history_set_array(struct clr_history *history, GBytes **place, GBytes *array);

#endif
