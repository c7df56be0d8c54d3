/* The actions that are ready, or that wait behind a call whose data is still to come. */
#ifndef CLR_GRAPH_CALLS_PENDING_H
#define CLR_GRAPH_CALLS_PENDING_H

#include "graph/calls/action.h"

struct clr_pending_action {
    GList link;
    struct clr_action action;
    bool is_held;
};

struct clr_pending {
    GQueue actions;
    GQueue spare;
    uint64_t record, origin; /* New actions get these. */
};

/* These return a new action, zeroed but for its kind and record. `before` may be NULL. */
struct clr_pending_action *clr_pending_insert(struct clr_pending *pending,
                                              enum clr_action_kind kind,
                                              struct clr_pending_action *before);
struct clr_action *clr_pending_add(struct clr_pending *pending, enum clr_action_kind kind);

void clr_pending_remove(struct clr_pending *pending, struct clr_pending_action *item);

/* Moves the first action out, unless there is none or it is held. */
bool clr_pending_take(struct clr_pending *pending, struct clr_action *action);
void clr_pending_clear(struct clr_pending *pending);

#endif
