/* Holds back the commands that wait for a user event until the program sets it. What comes out
 * has no user events, and can run one op after another without deadlock. */
#ifndef CLR_GRAPH_PASSES_GATES_H
#define CLR_GRAPH_PASSES_GATES_H

#include "graph/op.h"
#include "graph/resolve/quotas.h"

struct clr_gates {
    struct clr_sink sink;
    struct clr_quotas *quotas;
    GQueue held;
    int64_t weight; /* of those, in bytes */
};

int clr_gates_pass(struct clr_gates *gates, const struct clr_op *op, struct clr_error *err);
int clr_gates_open(struct clr_gates *gates, struct clr_event *event, bool aborted,
                   struct clr_error *err);

/* Gives new bytes to a write, if it is still held. */
void clr_gates_rewrite(struct clr_gates *gates, uint64_t write_id, const struct clr_payload *data);

/* Drops what is still held: it never ran. */
void clr_gates_clear(struct clr_gates *gates);

#endif
