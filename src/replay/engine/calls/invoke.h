/* Makes one call. */
#ifndef CLR_REPLAY_ENGINE_CALLS_INVOKE_H
#define CLR_REPLAY_ENGINE_CALLS_INVOKE_H

#include "replay/engine/calls/state.h"

struct clr_invocation *clr_invocation_new(void);

/* Gets the invocation ready for the call, or leaves its `address` NULL if this replay leaves the
 * call out. Either way clr_conclude_call must follow. */
int clr_invocation_prepare(struct clr_call_state *state, struct clr_invocation *invocation,
                           struct clr_call *call, struct clr_error *err);

/* This alone runs without the lock. It sets the result and the status. */
void clr_invocation_run(const struct clr_call_state *state, struct clr_invocation *invocation);

/* Has the C library overwrite the memory that is freed, so that a use after that shows. */
void clr_perturb_memory(bool is_on);

#endif
