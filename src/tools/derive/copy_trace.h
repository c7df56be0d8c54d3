/* Copies a trace record by record, with the changes that a caller makes. Unlike a trace that is
 * written from ops, the copy keeps maps, user events, rejected calls and the way that it ended. */
#ifndef CLR_TOOLS_DERIVE_COPY_TRACE_H
#define CLR_TOOLS_DERIVE_COPY_TRACE_H

#include "graph/resolve/resolver.h"
#include "trace/rewriter.h"

/* One record on its way, which the resolver has taken. */
struct clr_copy_step {
    struct clr_record record; /* a launch has all its arguments */
    uint64_t number;
    struct clr_reader *reader;
    struct clr_resolver *resolver;
    struct clr_rewriter *rewriter;
};

struct clr_copy_options {
    /* Writes what is to stand in the record's place. With NULL, that is the record. */
    int (*write)(void *context, struct clr_copy_step *step, struct clr_error *err);
    void *context;
    bool anonymous; /* the copy has no command line */
    bool smallest;  /* it is compressed as far as it goes */
};

/* The file takes its name only once it is whole, so `path` may be the trace itself. */
int clr_copy_trace(const char *trace, const char *path, struct clr_copy_options options,
                   struct clr_error *err);

static inline int clr_copy_record(const struct clr_copy_step *step, struct clr_error *err)
{
    return clr_rewriter_add(step->rewriter, &step->record, err);
}

#endif
