/* The host's part in the backtraces of a worker: see protocol/stacks.h. */
#ifndef CLR_REPLAY_SESSION_STACKS_H
#define CLR_REPLAY_SESSION_STACKS_H

#include "replay/protocol/stacks.h"

/* Stops each thread of a hung worker for good, and waits a moment for them to note their stacks. */
void clr_ask_for_stacks(pid_t worker, const struct clr_stacks *stacks);

#endif
