/* Lets the waits of several threads overlap if nothing else came between them. A fast driver may
 * have ended each before the next began, but a slower one has them all inside it at once. */
#ifndef CLR_GRAPH_CALLS_JOINED_WAITS_H
#define CLR_GRAPH_CALLS_JOINED_WAITS_H

#include "graph/calls/action.h"

/* A zeroed one is empty. */
struct clr_joined_waits {
    GQueue delayed; /* These are the returns from the latest waits, and what must follow them. */
    bool is_ending; /* They are being handed out. */
};

/* Takes the next action in the recorded order. Returns whether that comes next, perhaps changed;
 * otherwise it keeps it. */
bool clr_joined_waits_pass(struct clr_joined_waits *waits, struct clr_action *action,
                           bool has_other_threads);

/* Moves out an action that comes before any further one, if there is such a one. */
bool clr_joined_waits_take(struct clr_joined_waits *waits, struct clr_action *action,
                           bool has_ended);

void clr_joined_waits_clear(struct clr_joined_waits *waits);

#endif
