/* Finds the kernel that wrote a differing element, where several could have: it follows a pass over
 * the trace, and reads the element after each command that may change it. */
#ifndef CLR_REPLAY_WORKER_RUN_WRITERS_H
#define CLR_REPLAY_WORKER_RUN_WRITERS_H

#include "replay/engine/executor.h"
#include "replay/worker/run/differences.h"

struct clr_writers;

/* Returns NULL if no difference is in doubt. It updates their origins as it goes. */
struct clr_writers *clr_writers_new(GPtrArray *differences);
void clr_writers_free(struct clr_writers *writers);
/* Call it after each op has run. */
int clr_writers_follow(struct clr_writers *writers, const struct clr_op *op,
                       struct clr_executor *executor, struct clr_error *err);

#endif
