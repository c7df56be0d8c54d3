/* The actions that call no driver: what the program did in its own memory. */
#ifndef CLR_REPLAY_ENGINE_CALLS_HOST_ACTIONS_H
#define CLR_REPLAY_ENGINE_CALLS_HOST_ACTIONS_H

#include "replay/engine/calls/state.h"

/* This takes ALLOCATE, STORE, CHECK, FREE, FORGET and PRINTED. */
int clr_do_host_action(struct clr_call_state *state, const struct clr_action *action,
                       struct clr_error *err);

#endif
