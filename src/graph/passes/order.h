/* Which commands the program has put in order, by queues, events and its own waits.
 *
 * Commands are laid into chains, in each of which they are ordered. A clock says for each chain how
 * many of its commands are certain to be done. */
#ifndef CLR_GRAPH_PASSES_ORDER_H
#define CLR_GRAPH_PASSES_ORDER_H

#include "graph/op.h"

enum { CLR_MAX_CHAINS = 1024 };

/* It starts as zeros. */
struct clr_order_state {
    GArray *lengths; /* It has the length of each chain. */
    GArray *host;    /* This clock has what the host knows to be done. */
    GArray *current; /* This clock has what is done before the latest command ends. */
    struct clr_object_table *queues, *events; /* These have their clocks. */
    bool overflowed; /* So many commands were unordered that all were taken as done. */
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
