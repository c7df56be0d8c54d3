/* The points that share their structural values, and so one graph. */
#ifndef CLR_REPLAY_WORKER_SWEEP_GROUP_H
#define CLR_REPLAY_WORKER_SWEEP_GROUP_H

#include "points/space.h"
#include "replay/engine/device.h"
#include "replay/worker/sweep/variant.h"

#include <clreplay/sweep.h>

/* What the groups of a worker share. */
struct clr_sweep_context {
    struct clr_device *device;
    struct clr_reader *reader;
    struct clr_ops *ops;
    struct clr_variants variants;
    struct clr_numbers fatal_trials; /* see markers.h */
    size_t builds_started;           /* see clr_build_ahead */
    unsigned logs;                   /* how many build logs the user has been shown */
    bool has_hidden_state;           /* Some program has variables that its text does not show. */
};

struct clr_group;

/* Runs what the points share. `points` are the rest of the settings, from the group's first. NULL
 * if the sweep cannot go on; a fault of the group's own becomes the status of its points. */
struct clr_group *clr_group_new(struct clr_sweep_context *groups, struct clr_points points,
                                bool careful, struct clr_error *err);
void clr_group_free(struct clr_group *group);

bool clr_group_has(const struct clr_group *group, uint64_t point, bool careful);

/* Sends a row for each. `expected` counts the group's points from these on. */
int clr_group_run(struct clr_group *group, struct clr_points points, uint64_t expected,
                  enum clr_executor_choice executor, struct clr_error *err);

#endif
