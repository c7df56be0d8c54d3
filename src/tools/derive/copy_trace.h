/* Copies a trace record by record, with the changes that a caller makes. Unlike a trace that is
 * written from ops, the copy keeps the calls, maps, user events and the way that it ended. */
#ifndef CLR_TOOLS_DERIVE_COPY_TRACE_H
#define CLR_TOOLS_DERIVE_COPY_TRACE_H

#include "graph/resolve/resolver.h"
#include "trace/rewriter.h"

/* One record on its way, which the resolver has taken. A launch has all its arguments here. */
struct clr_copy_step {
    struct clr_record record;
    uint64_t number;
    bool is_dropped;
    bool shows_old_bytes; /* It is the result of a map whose unmap is compared with it. */
    struct clr_reader *reader;
    struct clr_resolver *resolver;
    struct clr_rewriter *rewriter;
    GPtrArray *allocations;
};

typedef int (*clr_record_editor)(void *context, struct clr_copy_step *step, struct clr_error *err);

struct clr_copy_options {
    /* This may change or drop the step's record, or write others before it. It may be NULL. */
    clr_record_editor edit;
    void *context;
    bool anonymous; /* The copy has no command line, call sites or times. */
    bool portable;  /* The copy has none of the program's calls. */
    bool smallest;  /* The copy is compressed as far as it goes. */
};

/* The file takes its name only once it is whole, so `path` may be the trace itself. */
int clr_copy_trace(const char *trace, const char *path, struct clr_copy_options options,
                   struct clr_error *err);

/* Shows each record in the same way, and writes nothing. The steps have no rewriter. */
int clr_visit_records(struct clr_reader *reader, clr_record_editor visit, void *context,
                      struct clr_error *err);

/* Returns the allocation, and frees it once the step's record is written. */
void *clr_copy_keep(struct clr_copy_step *step, void *allocation);

/* Gives the record a copy of its payload, and returns those bytes to change. NULL on failure. */
void *clr_copy_edit_payload(struct clr_copy_step *step, struct clr_error *err);

/* Gives a `call` record a copy of its list of values, and returns that list to change. */
struct clr_call_value *clr_copy_edit_values(struct clr_copy_step *step);

#endif
