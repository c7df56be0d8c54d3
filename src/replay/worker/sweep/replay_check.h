/* A sweep's rows are the program's results only if the trace holds all that the program did. So a
 * sweep first shows that the unpatched trace gives the recorded outputs on its device. */
#ifndef CLR_REPLAY_WORKER_SWEEP_REPLAY_CHECK_H
#define CLR_REPLAY_WORKER_SWEEP_REPLAY_CHECK_H

#include "replay/worker/sweep/context.h"

/* Runs only the work that the measured outputs depend on. If a measure has no recorded output, such
 * as a time, all outputs count. */
int clr_check_replay(const struct clr_sweep_context *sweep, struct clr_error *err);

/* Calls `attempt` with no patches. If the trace does not build or run so, it may be one that --set
 * ports to this device, and `attempt` is called again with those patches. */
int clr_try_unpatched(const struct clr_sweep_context *sweep,
                      int (*attempt)(void *context, struct clr_patches *patches,
                                     struct clr_error *err),
                      void *context, struct clr_error *err);

#endif
