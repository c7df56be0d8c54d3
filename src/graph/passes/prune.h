/* A whole trace in memory, as a list of nodes whose order is that of a single queue. The edges
 * are implied by their accesses. */
#ifndef CLR_GRAPH_PASSES_PRUNE_H
#define CLR_GRAPH_PASSES_PRUNE_H

#include "graph/op.h"

struct clr_graph {
    GPtrArray *nodes;   /* These are its own copies of the ops that create or use memory. */
    GHashTable *relays; /* It gives the buffer through which writes get a read's output. */
    struct clr_object_table *measured;
};

void clr_graph_init(struct clr_graph *graph);
void clr_graph_clear(struct clr_graph *graph);

/* Copies the op in, without its queue and events, if it moves or computes data. */
void clr_graph_add(struct clr_graph *graph, const struct clr_op *op);

/* Says that the read of this output must stay. */
void clr_graph_measure(struct clr_graph *graph, const struct clr_output *output);

/* Drops all that reaches neither a measured output nor a timed launch. Call it once, at the end. */
void clr_graph_prune(struct clr_graph *graph);

/* New nodes. The caller keeps its references to the memory. */
struct clr_op *clr_copy_node(struct clr_side from, struct clr_side to, struct clr_extent extent,
                             uint64_t record);
struct clr_op *clr_fill_node(struct clr_memory *buffer, struct clr_span span,
                             struct clr_payload pattern, uint64_t record);

#endif
