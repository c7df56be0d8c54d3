/* Splits a graph into what runs once and what runs for each point of a sweep.
 *
 * A node varies if a swept argument reaches it. The others form the prologue and keep their
 * memory. Varying nodes work on per-point copies of that memory, and where one needs bytes that
 * the prologue made, the body first copies or fills them in on the device. That one rule resets
 * what a point dirties, and replaces the uploads between varying launches.
 *
 * A sweep over buffers, ranges or programs has a plan for each value. The same split, made once
 * before with all that is patched as the varying part, finds the work that these have in common. */
#ifndef CLR_GRAPH_PASSES_PLAN_H
#define CLR_GRAPH_PASSES_PLAN_H

#include "graph/passes/prune.h"

struct clr_plan {
    GPtrArray *prologue;
    /* No patch reaches this many ops at the start of the prologue. What they leave in memory is
     * only read by the rest of the plan. */
    guint common;
    GPtrArray *body; /* It has the measured reads, and no uploads but those with a slot. */
    struct clr_object_table *per_point; /* It has an entry for each of the body's copies. */
};

/* Both take the nodes of a pruned graph. Only the second sets `common`, unless the graph has SVM.
 */
void clr_plan_make(struct clr_plan *plan, struct clr_graph *graph);
void clr_plan_make_with_common_work(struct clr_plan *plan, struct clr_graph *graph);
void clr_plan_clear(struct clr_plan *plan);

/* Whether each point needs its own contents of this memory. */
static inline bool clr_plan_is_per_point(const struct clr_plan *plan,
                                         const struct clr_memory *memory)
{
    return clr_find_entry(plan->per_point, memory->root);
}

#endif
