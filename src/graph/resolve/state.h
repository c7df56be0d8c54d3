/* Shared by the files of the resolver. */
#ifndef CLR_GRAPH_RESOLVE_STATE_H
#define CLR_GRAPH_RESOLVE_STATE_H

#include "graph/origins.h"
#include "graph/passes/gates.h"
#include "graph/resolve/quotas.h"
#include "graph/resolve/resolver.h"

struct clr_kernel_state {
    struct clr_kernel_setting setting;
    GArray *values; /* It owns the setting's arguments. */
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
    GPtrArray *waits; /* These are of the op that is being made. */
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
/* These fill in an op that has its queue, waits and event, and pass it on. */
int clr_resolve_marker(struct clr_resolver *resolver, struct clr_op *op, struct clr_error *err);
int clr_resolve_read(struct clr_resolver *resolver, struct clr_op *op,
                     const struct clr_read_record *read, struct clr_error *err);
int clr_resolve_write(struct clr_resolver *resolver, struct clr_op *op,
                      const struct clr_write_record *write, struct clr_error *err);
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

/* For `contents`, `store` and `load`. */
int clr_resolve_host_access(struct clr_resolver *resolver, const struct clr_record *record,
                            struct clr_error *err);
/* For the records that make memory, and those about programs and their kernels. */
int clr_resolve_memory(struct clr_resolver *resolver, const struct clr_record *record,
                       struct clr_error *err);
int clr_resolve_program(struct clr_resolver *resolver, const struct clr_record *record,
                        struct clr_error *err);
/* The kernel as the build for this device has it. */
struct clr_kernel *clr_kernel_on_device(const struct clr_resolver *resolver,
                                        struct clr_kernel *kernel, uint64_t device);

/* Adds an interned text to a list that does not have it. */
void clr_list_once(struct clr_resolver *resolver, GPtrArray *list, const char *text);

#endif
