/* Compares the answers, sizes and counts that a call gives with the recorded ones. */
#ifndef CLR_REPLAY_ENGINE_CALLS_ANSWERS_H
#define CLR_REPLAY_ENGINE_CALLS_ANSWERS_H

#include "replay/engine/calls/state.h"

/* Takes a recorded output of a call that has worked. Returns false if it has told of a deviation.
 */
bool clr_compare_result(struct clr_call_state *state, const struct clr_invocation *invocation,
                        size_t index);

/* Whether the call asks about devices or command buffers that have stand-ins here. */
bool clr_depends_on_stand_ins(const struct clr_call_state *state, const struct clr_call *call);

#endif
