/* What --verify expects: the recorded outputs. If new memory did not start as zeros in the
 * recording, the bytes that nothing writes are expected to be zero, as in any replay. */
#ifndef CLR_REPLAY_WORKER_SWEEP_VERIFICATION_H
#define CLR_REPLAY_WORKER_SWEEP_VERIFICATION_H

#include "points/verify.h"
#include "replay/worker/sweep/context.h"

/* Replays the trace unpatched. NULL on failure. */
struct clr_verification *clr_verification_new(const struct clr_sweep_context *sweep,
                                              struct clr_error *err);
void clr_verification_free(struct clr_verification *verification);

#endif
