/* What a thread does when its turn has come. */
#ifndef CLR_REPLAY_ENGINE_CALLS_ACTS_H
#define CLR_REPLAY_ENGINE_CALLS_ACTS_H

#include "replay/engine/calls/turns.h"

/* Does the action, whose turn has come for this actor. */
int clr_act(struct clr_player *player, struct clr_actor *actor, struct clr_turn *turn,
            bool is_in_callback, struct clr_error *err);

#endif
