/* Takes what a call has given: keeps what it made, and compares the rest with the recording. */
#ifndef CLR_REPLAY_ENGINE_CALLS_OUTCOMES_H
#define CLR_REPLAY_ENGINE_CALLS_OUTCOMES_H

#include "replay/engine/calls/state.h"

/* Call it once the call's recorded status is known. It fails if the replay cannot go on without
 * what the driver has refused. The invocation is then ready for another call. */
int clr_conclude_call(struct clr_call_state *state, struct clr_invocation *invocation,
                      struct clr_error *err);

/* Fails for the call that the progress shows. */
int clr_fail_refused(struct clr_device *device, const struct clr_function *function, cl_int status,
                     struct clr_error *err);

/* Tells of a status unless it is the recorded one. */
void clr_compare_status(const struct clr_call_state *state, struct clr_deviation about,
                        cl_int status, cl_int recorded);

#endif
