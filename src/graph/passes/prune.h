/* A whole trace in memory, as a list of nodes whose order is that of a single queue. The edges
 * are implied by their accesses. */
#ifndef CLR_GRAPH_PASSES_PRUNE_H
#define CLR_GRAPH_PASSES_PRUNE_H

#include "graph/op.h"

struct clr_graph {
    GPtrArray *nodes;   /* of struct clr_op: launches, writes, reads, copies, fills, creations */
    GHashTable *relays; /* from a read's output to the buffer through which writes get it */
};

void clr_graph_init(struct clr_graph *graph);
void clr_graph_clear(struct clr_graph *graph);

/* Copies the op in, without its queue and events, if it moves or computes data. */
void clr_graph_add(struct clr_graph *graph, const struct clr_op *op);

/* Call once, after the last add: drops all that reaches neither an output marked `measured`
 * nor a timed launch. */
void clr_graph_prune(struct clr_graph *graph);

/* New nodes. The caller keeps its references to the memory. */
struct clr_op *clr_copy_node(struct clr_side from, struct clr_side to, struct clr_extent extent,
                             uint64_t record);
struct clr_op *clr_fill_node(struct clr_memory *buffer, struct clr_span span,
                             struct clr_payload pattern, uint64_t record);

#endif
