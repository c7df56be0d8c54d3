/* The fast path of a loop of launches. While the program has one thread and no callback is due, a
 * launch and the clSetKernelArg calls before it go to the driver straight from their record. */
#ifndef CLR_REPLAY_ENGINE_CALLS_DIRECT_LAUNCHES_H
#define CLR_REPLAY_ENGINE_CALLS_DIRECT_LAUNCHES_H

#include "graph/calls/actions.h"
#include "replay/engine/calls/state.h"

/* `context` is the struct clr_call_state. */
enum clr_direct_outcome clr_launch_directly(void *context, const struct clr_plain_launch *launch,
                                            struct clr_error *err);

#endif
