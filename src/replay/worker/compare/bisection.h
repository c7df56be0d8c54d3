/* Lockstep costs the number of commands times the size of their memory. Where that is large, both
 * sides instead run a stretch of commands, and compare its reads and the memory at its end. If
 * those differ, they restore the memory and halve the stretch, until lockstep can name the command.
 *
 * So this misses only a difference that is overwritten before anything that lasts has come of it.
 * Both sides must get the same ops, since each works out the same stretches for itself. */
#ifndef CLR_REPLAY_WORKER_COMPARE_BISECTION_H
#define CLR_REPLAY_WORKER_COMPARE_BISECTION_H

#include "replay/worker/compare/lockstep.h"

struct clr_bisection;

struct clr_bisection *clr_bisection_new(struct clr_lockstep *lockstep);
void clr_bisection_free(struct clr_bisection *bisection);

/* Takes each op in place of the executor and the lockstep, and may run it later. */
int clr_bisection_take(struct clr_bisection *bisection, const struct clr_op *op,
                       struct clr_error *err);
/* Runs the ops that it has kept. */
int clr_bisection_flush(struct clr_bisection *bisection, struct clr_error *err);

#endif
