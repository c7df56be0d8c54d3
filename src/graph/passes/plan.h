/* Splits a graph into what runs once and what runs for each point of a sweep.
 *
 * A node varies if a swept argument reaches it. The others form the prologue and keep their
 * memory. Varying nodes work on per-point copys of that memory, and where one needs bytes that
 * the prologue made, the body first copies or fills them in on the device. That one rule resets
 * what a point dirties, and replaces the uploads between varying launches. */
#ifndef CLR_GRAPH_PASSES_PLAN_H
#define CLR_GRAPH_PASSES_PLAN_H

#include "graph/passes/prune.h"

struct clr_plan {
    GPtrArray *prologue;
    GPtrArray *body;                    /* It has the measured reads, and no uploads. */
    struct clr_object_table *per_point; /* It has an entry for each of the copies. */
};

/* Takes the nodes of a pruned graph. */
void clr_plan_make(struct clr_plan *plan, struct clr_graph *graph);
void clr_plan_clear(struct clr_plan *plan);

/* Whether each point needs its own contents of this memory. */
static inline bool clr_plan_is_per_point(const struct clr_plan *plan,
                                         const struct clr_memory *memory)
{
    return clr_find_entry(plan->per_point, memory->root);
}

#endif
