/* Resolves maps. One for reading is a read. One for writing ends in an upload of what the host
 * changed: under a patch, or on another driver, the rest must keep the replay's own bytes. */
#ifndef CLR_GRAPH_RESOLVE_MAPS_H
#define CLR_GRAPH_RESOLVE_MAPS_H

#include "graph/resolve/state.h"

int clr_resolve_map(struct clr_resolver *resolver, struct clr_op *op,
                    const struct clr_map_record *map, struct clr_error *err);
int clr_resolve_unmap(struct clr_resolver *resolver, const struct clr_op *op,
                      const struct clr_unmap_record *unmap, struct clr_error *err);
int clr_resolve_store(struct clr_resolver *resolver, const struct clr_store_record *store,
                      struct clr_error *err);

/* These take what a map gave the host. The first that the trace says of it counts. */
void clr_resolve_mapped(struct clr_resolver *resolver, const struct clr_mapped_record *mapped);
void clr_resolve_map_result(struct clr_resolver *resolver, uint64_t id,
                            const struct clr_payload *data, bool is_digest);
void clr_open_map_free(void *pointer);

#endif
