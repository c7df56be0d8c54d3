/* Which commands the program has put in order, by queues, events and its own waits.
 *
 * Commands are laid into chains, in each of which they are ordered. A clock says for each chain how
 * many of its commands are certain to be done. Clocks hang on the handles of queues and events, so
 * a pass that follows the order cannot execute too. */
#ifndef CLR_GRAPH_PASSES_ORDER_H
#define CLR_GRAPH_PASSES_ORDER_H

#include "graph/op.h"

enum { CLR_MAX_CHAINS = 1024 };

/* Starts zeroed. */
struct clr_order_state {
    GArray *lengths; /* by chain */
    GArray *host;    /* the clock of what the host knows to be done */
    GArray *current; /* and of what is done before the latest command ends */
    bool overflowed; /* so many were unordered that all were taken as done */
};

/* A command's place. */
struct clr_tick {
    size_t chain;
    uint64_t count;
};

/* Returns the op's place, if it is a command. */
struct clr_tick clr_order_follow(struct clr_order_state *order, const struct clr_op *op);
void clr_order_clear(struct clr_order_state *order);

/* Whether an earlier command is done before the latest one starts. */
bool clr_order_precedes(const struct clr_order_state *order, struct clr_tick earlier);

#endif
