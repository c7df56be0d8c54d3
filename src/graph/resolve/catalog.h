/* The names in a trace that users refer to: its launched kernels, its inputs and its outputs. */
#ifndef CLR_GRAPH_RESOLVE_CATALOG_H
#define CLR_GRAPH_RESOLVE_CATALOG_H

#include "clc/types.h"
#include "graph/resolve/input_list.h"
#include "graph/resolve/ops.h"

enum { CLR_SAMPLE_VALUES = 4 };

/* The first distinct values that an argument had, and its last. */
struct clr_samples {
    size_t count;
    bool more;
    struct clr_value values[CLR_SAMPLE_VALUES];
    struct clr_value last;
};

struct clr_kernel_entry {
    struct clr_kernel *kernel;
    uint64_t launches, first_launch;
    struct clr_range range; /* This is the range of its first launch. */
    bool range_varies;
    struct clr_samples args[];
};

struct clr_output_entry {
    size_t size; /* It is 0 if the read never ran. */
    struct clr_origin origin;
    struct clr_grid grid;
    uint64_t memory; /* This is the id of what has the storage. */
    bool recorded;   /* The trace has its bytes. */
    bool hashed;     /* The trace has only a digest of its bytes. */
};

struct clr_catalog {
    struct clr_summary summary;
    GPtrArray *kernels;  /* These are struct clr_kernel_entry, by first launch. */
    GPtrArray *programs; /* Each build, compile and link is a program. */
    GArray *outputs;     /* These are struct clr_output_entry, by number. */
    struct clr_input_list *inputs;
    uint64_t fills;
    GHashTable *entries; /* It finds each kernel's entry. */
    const struct clr_reader *reader;
    GHashTable *chosen; /* It has the answers of clr_catalog_kernels_of. */
};

/* Both make a pass over the trace. Clear the catalog even after a failure. */
int clr_catalog_of(struct clr_catalog *catalog, struct clr_ops *ops, struct clr_error *err);
int clr_catalog_read(struct clr_catalog *catalog, struct clr_reader *reader, struct clr_error *err);
void clr_catalog_clear(struct clr_catalog *catalog);

/* Returns the entries of the kernels that have the launches `first`, `first + step` and so on up to
 * `last`, or NULL on failure. The first time, that takes a pass of its own up to there, for which
 * the catalog's reader must still be open. */
const GPtrArray *clr_catalog_kernels_of(const struct clr_catalog *catalog, uint64_t first,
                                        uint64_t last, uint64_t step, struct clr_error *err);

/* Returns the type of an output's elements, as far as the source shows that. */
struct clr_type clr_catalog_output_type(const struct clr_catalog *catalog, size_t number);

#endif
