/* The points that share their structural values, and so one plan. */
#ifndef CLR_REPLAY_WORKER_SWEEP_GROUP_H
#define CLR_REPLAY_WORKER_SWEEP_GROUP_H

#include "replay/worker/sweep/context.h"

struct clr_group;

/* Runs what the points share. `points` are the rest of the request, from the group's first. NULL
 * if the sweep cannot go on; a fault of the group's own becomes the status of its points. */
struct clr_group *clr_group_new(struct clr_sweep_context *context, struct clr_points points,
                                bool careful, struct clr_error *err);
void clr_group_free(struct clr_group *group);

bool clr_group_has(const struct clr_group *group, uint64_t point, bool careful);

/* These are for a function, whose group outlasts a call. The first says that this point of the new
 * call is one of the group's. The second lets it decide anew whether to batch, and how many. */
void clr_group_renumber(struct clr_group *group, uint64_t point);
void clr_group_forget_batches(struct clr_group *group);
bool clr_group_batches(const struct clr_group *group);

/* It is NULL if all the group's points fail. */
GArray *clr_group_measures(const struct clr_group *group);

/* Sends a row for each. `expected` counts the group's points from these on. */
int clr_group_run(struct clr_group *group, struct clr_points points, uint64_t expected,
                  enum clr_executor_choice executor, struct clr_error *err);

#endif
