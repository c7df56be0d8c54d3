/* Follows which kernel last wrote each memory object, and as what type. */
#ifndef CLR_GRAPH_ORIGINS_H
#define CLR_GRAPH_ORIGINS_H

#include "graph/op.h"

/* Free it with clr_object_table_free. */
struct clr_object_table *clr_origins_new(void);

void clr_origins_follow(struct clr_object_table *origins, const struct clr_op *op);

/* The origin of the memory itself, or else of the memory that it is a view of. */
struct clr_origin clr_origin_of(const struct clr_object_table *origins, struct clr_memory *memory);

#endif
