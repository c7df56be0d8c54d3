/* A trace that has launches and checks no output is inconclusive on every driver. This gives it a
 * read before its first command, which passes on each driver that gets to the end. */
#ifndef CLR_TOOLS_REDUCE_CALLS_ADDED_CHECK_H
#define CLR_TOOLS_REDUCE_CALLS_ADDED_CHECK_H

#include "tools/reduce/calls/call_trace.h"

/* Returns the first command that is kept, or NULL if the trace needs no such check. */
const struct clr_step *clr_place_for_check(const struct clr_call_trace *trace);

struct clr_record_sink {
    int (*take)(void *context, const struct clr_record *record, struct clr_error *err);
    void *context;
};

/* Gives the records that are to come before that command, on its thread. */
int clr_write_check(const struct clr_call_trace *trace, const struct clr_step *command,
                    struct clr_record_sink sink, struct clr_error *err);

#endif
