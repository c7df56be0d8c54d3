/* What keeps a launch from running many points at once, and a sweep from having batches at all. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_OBSTACLES_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_OBSTACLES_H

#include "replay/worker/sweep/prepared_plan.h"

enum { CLR_MAX_BATCH_DEPTH = 65535 }; /* NVIDIA takes so many work-groups in dimension 2. */

/* Fails, with the reason, if the points cannot have their memory side by side, or, unless `insist`,
 * if that cannot gain. */
int clr_check_batchable(const struct clr_prepared_plan *prepared, bool insist,
                        struct clr_error *err);

/* The indices of the body's ops from the first to the last launch of a program with variables. Only
 * one point at a time can have those, so it must run all these ops before the next does. */
struct clr_span clr_stateful_ops(const struct clr_prepared_plan *prepared);

/* Whether the points' copies of this memory can be the layers of an image array. */
bool clr_can_be_layer(const struct clr_memory *memory);

/* How many points' copies fit into each of the launch's __constant arguments. */
size_t clr_constant_capacity(const struct clr_prepared_plan *prepared,
                             const struct clr_launch *launch);

/* Why the launch must loop over the points, as words that follow its kernel's name; or NULL. */
const char *clr_launch_obstacle(const struct clr_prepared_plan *prepared,
                                const struct clr_launch *launch);

/* The bits of enum clr_batch_feature that its arguments call for. */
size_t clr_image_features(const struct clr_plan *plan, const struct clr_launch *launch);

#endif
