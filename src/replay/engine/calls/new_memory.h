/* Makes new memory start as zeros, as it did in the recording. */
#ifndef CLR_REPLAY_ENGINE_CALLS_NEW_MEMORY_H
#define CLR_REPLAY_ENGINE_CALLS_NEW_MEMORY_H

#include "replay/engine/calls/state.h"

/* Whether the call makes storage that the program gives no contents. */
bool clr_makes_empty_memory(const struct clr_call *call);

/* Changes the words so that the memory is copied from zeros, where that is possible. */
void clr_offer_zeros(struct clr_call_state *state, struct clr_invocation *invocation);
/* Restores the program's own arguments. */
void clr_withdraw_zeros(struct clr_invocation *invocation);

/* Fills what the call has made in another way. It may wait, so it runs without the lock. */
void clr_fill_new_memory(const struct clr_call_state *state,
                         const struct clr_invocation *invocation);

#endif
