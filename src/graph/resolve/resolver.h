/* Turns records into ops: resolves ids and deltas, checks ranges, skips what the driver rejected,
 * and lowers maps to reads and writes. Its memory grows only with the distinct code. */
#ifndef CLR_GRAPH_RESOLVE_RESOLVER_H
#define CLR_GRAPH_RESOLVE_RESOLVER_H

#include "graph/op.h"
#include "trace/reader.h"

/* What a pass over the trace has counted. Zero it first, and clear it after. */
struct clr_summary {
    uint64_t records, launches, outputs, programs, binaries;
    uint64_t arguments_set, arguments_stored;
    uint64_t rejected;      /* calls that the driver refused */
    uint64_t device_memory; /* of the recording's largest device; 0 if the trace does not say */
    struct clr_window_record window; /* its kernel, which is interned, is NULL if there is none */
    uint64_t unwatched;              /* objects whose changes without a map may be missing */
    uint64_t last_id;
    GPtrArray *patches;       /* that the trace was made with, interned */
    GPtrArray *includes;      /* paths of embedded files, interned */
    GPtrArray *unrecorded;    /* names of calls, interned */
    const char *cut_short;    /* why the program's end is missing, or NULL; interned */
    const char *ended_in;     /* the kind of a record whose call never returned, or NULL */
    uint64_t exit_status;     /* as a shell gives it */
    uint64_t stalled_seconds; /* for which that call had been open when the recording ended */
};

struct clr_summary clr_summary_copy(const struct clr_summary *summary);
void clr_summary_clear(struct clr_summary *summary);

/* The unrecorded calls as a list for a message; NULL if there are none. */
char *clr_summary_unrecorded(const struct clr_summary *summary);

struct clr_resolver;

/* Where records and ops go. All but the sink may be empty. */
struct clr_route {
    struct clr_sink sink;
    /* Gets the ops in the order of the records, before user events hold any back. */
    struct clr_filter filter;
    /* Gets each record, with the sink's context, and must pass it to clr_resolver_take. */
    int (*observe)(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err);
    /* For a pass that runs nothing: spares it the payloads, as each unmap uploads its whole map. */
    bool skips_changes;
};

/* One pass from the start; see ops.h for several. A file that was cut off is no error here: see
 * clr_reader_check_whole.
 * The summary may be NULL. */
int clr_resolve(struct clr_reader *reader, struct clr_route route, struct clr_summary *summary,
                struct clr_error *err);

/* The same for records from elsewhere. Without a reader, their payloads must be at hand. */
struct clr_resolver *clr_resolver_new(struct clr_reader *reader, struct clr_route route,
                                      struct clr_summary *summary);
void clr_resolver_free(struct clr_resolver *resolver);
int clr_resolver_take(struct clr_resolver *resolver, const struct clr_record *record,
                      struct clr_error *err);

/* Takes the reader's next record, or else ends the trace and says so. */
int clr_resolver_step(struct clr_resolver *resolver, bool *has_ended, struct clr_error *err);

/* What the records so far have set for a kernel's next launch. */
struct clr_kernel_setting {
    struct clr_value *args;
    struct clr_range range;
    bool range_changed;
};

const struct clr_kernel_setting *clr_resolver_setting(struct clr_resolver *resolver,
                                                      const struct clr_kernel *kernel);

/* NULL if there is no such object of that kind. */
void *clr_resolver_find(struct clr_resolver *resolver, uint64_t id, enum clr_object_kind kind);

/* For a writer that replaces results, before the resolver takes `record`. True if that is also what
 * a map for writing is compared with at its end: `mapped` must then be written before it. */
bool clr_resolver_mapped_record(struct clr_resolver *resolver, const struct clr_record *record,
                                struct clr_record *mapped);

#endif
