/* Stands in for cl_khr_command_buffer on a device that lacks it. A buffer keeps its commands, and
 * enqueues them one after another. The trace's other calls stay as they are. */
#ifndef CLR_REPLAY_ENGINE_CALLS_COMMAND_BUFFERS_H
#define CLR_REPLAY_ENGINE_CALLS_COMMAND_BUFFERS_H

#include "replay/engine/calls/state.h"

/* Whether the function is one of the extension's, and this is to stand in for it. */
bool clr_stands_in_for(const struct clr_driver_functions *functions,
                       const struct clr_function *function);

/* This comes first, under the lock, as it looks at the other objects. */
void clr_keep_memory_for_command(struct clr_call_state *state,
                                 const struct clr_invocation *invocation);

/* Does what the driver would, for a call that worked. It sets the result and the status. */
void clr_stand_in_for_call(struct clr_invocation *invocation);

#endif
