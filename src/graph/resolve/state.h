/* What the files of the resolver share: the objects by their ids, and the way out for ops. */
#ifndef CLR_GRAPH_RESOLVE_STATE_H
#define CLR_GRAPH_RESOLVE_STATE_H

#include "graph/origins.h"
#include "graph/passes/gates.h"
#include "graph/resolve/quotas.h"
#include "graph/resolve/route.h"
#include "graph/resolve/summary.h"

struct clr_kernel_state {
    struct clr_kernel_setting setting;
    uint64_t repeated_queue; /* Unless 0, only numbers have changed since a launch on this queue. */
    GArray *values;          /* It owns the setting's arguments. */
    /* NULL, or the same kernel in the earlier builds of its program, which other devices keep. */
    GPtrArray *earlier;
};

struct clr_resolver {
    struct clr_reader *reader;
    struct clr_summary *summary;
    struct clr_route route;
    struct clr_gates gates;
    struct clr_quotas quotas;
    GHashTable *objects;              /* These are by id. An output stays until its result. */
    struct clr_object *recent[16];    /* This caches that table, by the id's low bits. */
    GPtrArray *displaced;             /* A rebuild, or damage, has used the ids of these again. */
    GHashTable *includes;             /* It has the files for a program's next build, by its id. */
    GHashTable *maps;                 /* It has the open maps for writing, by id. */
    struct clr_object_table *kernels; /* Its entries are struct clr_kernel_state. */
    struct clr_object_table *revisions; /* It has the GBytes for a program's next builds. */
    struct clr_object_table *origins;
    struct clr_memory *address_space;
    struct clr_span addresses; /* All allocations so far lie in it. */
    size_t live_allocations;
    int64_t open_calls; /* So many return later, and have not yet. */
    GPtrArray *waits;   /* These are of the op that is being made. */
};

/* Takes over the caller's reference. */
void *clr_resolver_enter(struct clr_resolver *resolver, void *object);
void clr_resolver_forget(struct clr_resolver *resolver, uint64_t id);
void clr_resolver_set_waits(struct clr_resolver *resolver, struct clr_op *op,
                            struct clr_numbers events);
int clr_resolver_emit(struct clr_resolver *resolver, struct clr_op *op, struct clr_error *err);
int clr_resolver_missing(struct clr_resolver *resolver, const char *what, struct clr_error *err);

/* Adds an interned text to a list that does not have it. */
void clr_list_once(struct clr_resolver *resolver, GPtrArray *list, const char *text);

#endif
