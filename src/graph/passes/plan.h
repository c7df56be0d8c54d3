/* Splits a graph into what runs once and what runs for each point of a sweep.
 *
 * A node varies if a swept argument reaches it. The others form the prologue and keep their
 * memory. Varying nodes work on per-point twins of that memory, and where one needs bytes that
 * the prologue made, the body first copies or fills them in on the device. That one rule resets
 * what a point dirties, and replaces the uploads between varying launches. */
#ifndef CLR_GRAPH_PASSES_PLAN_H
#define CLR_GRAPH_PASSES_PLAN_H

#include "graph/passes/prune.h"

struct clr_plan {
    GPtrArray *prologue; /* of struct clr_op */
    GPtrArray *body;     /* has the measured reads, and no uploads */
};

/* Takes the nodes of a pruned graph. */
void clr_plan_make(struct clr_plan *plan, struct clr_graph *graph);
void clr_plan_clear(struct clr_plan *plan);

#endif
