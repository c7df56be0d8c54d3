/* The callbacks that the driver gets. One makes its recorded calls on the driver's thread if their
 * turn comes soon, or if they may overtake. Otherwise it returns, since the driver may be needed
 * for the actions before it, and a thread of the replay's own makes the calls later. */
#ifndef CLR_REPLAY_ENGINE_CALLS_CALLBACKS_H
#define CLR_REPLAY_ENGINE_CALLS_CALLBACKS_H

#include "replay/engine/calls/turns.h"

enum {
    /* A callback holds up the driver's thread for at most this long, while it waits for its turn.
     * Each time that is in vain, the next one waits half as long. */
    CLR_FIRST_GRACE = 20 * G_TIME_SPAN_MILLISECOND,
    CLR_OVERDUE = 20 * G_TIME_SPAN_MILLISECOND,
};

void clr_give_callback(struct clr_player *player, struct clr_invocation *invocation,
                       struct clr_call *call);

/* The awaited callback is overdue. It gets a flush, or goes ahead without the driver. */
void clr_hurry_callback(struct clr_player *player);

#endif
