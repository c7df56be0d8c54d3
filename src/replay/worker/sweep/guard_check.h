/* Examines the near parts of a plan's guards on the device, in the place of a read of each. */
#ifndef CLR_REPLAY_WORKER_SWEEP_GUARD_CHECK_H
#define CLR_REPLAY_WORKER_SWEEP_GUARD_CHECK_H

#include "replay/engine/guards.h"

struct clr_guard_check;

/* For guards of which some can change. NULL if the driver does not build or run its kernel. */
struct clr_guard_check *clr_guard_check_new(struct clr_executor *executor,
                                            const struct clr_guards *guards, struct clr_error *err);
void clr_guard_check_free(struct clr_guard_check *check);

/* Enqueue the check and then these READ ops, and examine their outputs. */
int clr_guard_check_enqueue(const struct clr_guard_check *check, struct clr_error *err);
const GPtrArray *clr_guard_check_reads(const struct clr_guard_check *check);
struct clr_damage clr_guard_check_examine(const struct clr_guard_check *check,
                                          const GPtrArray *outputs);

#endif
