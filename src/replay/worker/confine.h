/* The worker's side of confinement. The host's is replay/session/sandbox.h. */
#ifndef CLR_REPLAY_WORKER_CONFINE_H
#define CLR_REPLAY_WORKER_CONFINE_H

#include "base/error.h"

/* Does what the host's arguments say. Call it first, while there is one thread and no driver. If
 * they hold a command, it returns only on failure. */
int clr_confine_self(int argc, char **argv, struct clr_error *err);

#endif
