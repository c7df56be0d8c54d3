/* Where a resolver sends records and ops, and what an observer of the records may ask it. */
#ifndef CLR_GRAPH_RESOLVE_ROUTE_H
#define CLR_GRAPH_RESOLVE_ROUTE_H

#include "graph/op.h"

struct clr_resolver;

/* All but the sink may be empty. */
struct clr_route {
    struct clr_sink sink;
    /* Gets the ops in the order of the records, before user events hold any back. */
    struct clr_filter filter;
    /* Gets each record, with the sink's context, and must pass it to clr_resolver_take. */
    int (*observe)(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err);
    /* For a pass that runs nothing: spares it the payloads, as each unmap uploads its whole map. */
    bool skips_changes;
    /* For a pass that asks only what launches need: a launch gives no op if just its numbers differ
     * from those of its kernel's previous one. */
    bool skips_repeats;
    bool keeps_nothing; /* No further pass is expected, so keeping the ops would not pay. */
};

/* What the records so far have set for a kernel's next launch. */
struct clr_kernel_setting {
    struct clr_value *args;
    struct clr_range range;
    bool range_changed;
};

const struct clr_kernel_setting *clr_resolver_setting(struct clr_resolver *resolver,
                                                      const struct clr_kernel *kernel);

/* Returns NULL if there is no such object of that kind. */
void *clr_resolver_find(struct clr_resolver *resolver, uint64_t id, enum clr_object_kind kind);

/* For a writer that replaces results, before the resolver takes `record`. True if that is also what
 * a map for writing is compared with at its end: `mapped` must then be written before it. */
bool clr_resolver_mapped_record(struct clr_resolver *resolver, const struct clr_record *record,
                                struct clr_record *mapped);

#endif
