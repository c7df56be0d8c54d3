/* Shared by the files of the resolver. */
#ifndef CLR_GRAPH_RESOLVER_STATE_H
#define CLR_GRAPH_RESOLVER_STATE_H

#include "graph/gates.h"
#include "graph/quotas.h"
#include "graph/resolver.h"

struct clr_resolver {
    struct clr_reader *reader;
    struct clr_summary *summary;
    struct clr_filter filter;
    struct clr_gates gates;
    struct clr_quotas quotas;
    GHashTable *objects;           /* by id; an output stays until its result */
    struct clr_object *recent[16]; /* a cache of that table, by the id's low bits */
    GPtrArray *displaced; /* objects whose id was entered again: by a rebuild, or by damage */
    GHashTable *includes; /* by program id: the files for its next build */
    struct clr_memory *address_space;
    size_t allocations; /* that are live */
    GPtrArray *waits;   /* of the op being made */
};

/* Takes over the caller's reference. */
void *clr_resolver_enter(struct clr_resolver *resolver, void *object);
void clr_resolver_set_waits(struct clr_resolver *resolver, struct clr_op *op,
                            struct clr_numbers events);
int clr_resolver_emit(struct clr_resolver *resolver, struct clr_op *op, struct clr_error *err);
int clr_resolver_missing(struct clr_resolver *resolver, const char *what, struct clr_error *err);

/* Applies a launch's delta, which counts even if the driver rejected the launch. */
void clr_resolve_delta(struct clr_resolver *resolver, const struct clr_launch_record *launch);
int clr_resolve_command(struct clr_resolver *resolver, const struct clr_record *record,
                        struct clr_error *err);
/* For `contents`, `store` and `load`. */
int clr_resolve_host_access(struct clr_resolver *resolver, const struct clr_record *record,
                            struct clr_error *err);
/* For the records that make memory, and those about programs and their kernels. */
int clr_resolve_memory(struct clr_resolver *resolver, const struct clr_record *record,
                       struct clr_error *err);
int clr_resolve_program(struct clr_resolver *resolver, const struct clr_record *record,
                        struct clr_error *err);
/* The kernel as the build for this device has it. */
struct clr_kernel *clr_kernel_on_device(struct clr_kernel *kernel, uint64_t device);

/* Adds an interned text to a list that does not have it. */
void clr_list_once(struct clr_resolver *resolver, GPtrArray *list, const char *text);

#endif
