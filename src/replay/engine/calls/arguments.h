/* Turns the values of a call into the words that the driver gets. */
#ifndef CLR_REPLAY_ENGINE_CALLS_ARGUMENTS_H
#define CLR_REPLAY_ENGINE_CALLS_ARGUMENTS_H

#include "replay/engine/calls/state.h"

enum clr_preparation {
    CLR_PREPARED,
    CLR_NAMES_SKIPPED, /* It names something that this replay leaves out. */
    CLR_NAMES_UNKNOWN, /* It names something that no call has made. */
    CLR_OUT_OF_MEMORY,
};

/* Sets the words for `invocation->call`. */
enum clr_preparation clr_prepare_arguments(struct clr_call_state *state,
                                           struct clr_invocation *invocation);

/* Points that word to room of exactly this size, and returns it. NULL if there is no memory. */
void *clr_argument_room(struct clr_call_state *state, struct clr_invocation *invocation,
                        size_t index, size_t size);

/* Returns the pointer that the first parameter with this role has, or NULL. */
void *clr_argument_pointer(const struct clr_invocation *invocation, enum clr_role role);

#endif
