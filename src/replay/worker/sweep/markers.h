/* A point that leaves an element unwritten would pass --verify if the element held the right value
 * already: from a reference kernel, an earlier round, or because it is zero. So such elements get a
 * wrong value, a marker, just before the launch.
 *
 * A trial of the unpatched launch finds them: it must write over each marker, and give the same
 * results as without. A launch that reads a marker, as an index for instance, may crash or hang.
 * The worker's progress therefore names the trial, and the next worker gets that among its
 * request's `fatal_trials` and leaves it out. */
#ifndef CLR_REPLAY_WORKER_SWEEP_MARKERS_H
#define CLR_REPLAY_WORKER_SWEEP_MARKERS_H

#include "replay/engine/executor.h"
#include "verify/comparator.h"

struct clr_marker {
    size_t argument;
    struct clr_place place;
    struct clr_extent extent;
    size_t size;
    unsigned char bytes[];
};

struct clr_marker_search {
    struct clr_device *device;
    struct clr_executor *executor; /* It has run all that comes before the launch. */
    struct clr_probe_cache *probes;
    const struct clr_tolerances *tolerances;
    struct clr_numbers fatal_trials;
};

/* Adds the launch's struct clr_marker, to free, to the array. */
int clr_find_markers(const struct clr_marker_search *search, const struct clr_op *launch,
                     GPtrArray *markers, struct clr_error *err);

/* The upload of a marker for the patched launch. False if a patch has replaced its buffer. */
bool clr_marker_upload(const struct clr_marker *marker, const struct clr_op *launch,
                       struct clr_op *upload);

#endif
