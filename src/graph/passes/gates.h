/* Holds back the commands that wait for a user event until the program sets it. What comes out
 * has no user events, and can run one op after another without deadlock. */
#ifndef CLR_GRAPH_PASSES_GATES_H
#define CLR_GRAPH_PASSES_GATES_H

#include "graph/op.h"

/* Set the sink, and leave the rest zero. */
struct clr_gates {
    struct clr_sink sink;
    size_t held_bytes;
    struct clr_held_ops *held; /* It is NULL until the first user event. */
};

/* A sink's `take`, with the gates as its context. */
int clr_gates_take(void *context, const struct clr_op *op, struct clr_error *err);

/* Whether a transfer with this op's queue and waits would be held. */
bool clr_gates_would_hold(const struct clr_gates *gates, const struct clr_op *op);

/* Drops what is still held: it never ran. */
void clr_gates_clear(struct clr_gates *gates);

#endif
