/* Resolves the records that make memory. The commands that use invalid memory become MISSING. */
#ifndef CLR_GRAPH_RESOLVE_MEMORY_H
#define CLR_GRAPH_RESOLVE_MEMORY_H

#include "graph/resolve/state.h"

int clr_resolve_memory(struct clr_resolver *resolver, const struct clr_record *record,
                       struct clr_error *err);

#endif
