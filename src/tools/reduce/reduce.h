/* Makes a trace as small as it can, while it fails in the same way. */
#ifndef CLR_TOOLS_REDUCE_REDUCE_H
#define CLR_TOOLS_REDUCE_REDUCE_H

#include "tools/compare/comparison.h"

struct clr_reduction_request {
    const char *trace, *output;
    const char *test; /* NULL, or a shell command whose exit status must stay */
    double seconds;   /* after which it keeps what it has; 0 for no limit */
};

struct clr_reduction {
    struct clr_verdict verdict; /* of the new trace; without a user's test */
    uint64_t launches_before, launches, tries;
    bool out_of_time;
    bool has_reference; /* a driver has run the trace to its end, and given the expected outputs */
    bool is_in_bounds;  /* that driver has shown it, without which buffers and data must stay */
    GPtrArray *remains; /* a line for each piece of the program's data that is left */
    GPtrArray *kept;    /* a line for each private thing that could not be taken out */
};

/* From the moment that the failure is confirmed, the output is the best trace so far. The
 * comparison must not have been used yet. Clear the reduction even after a failure. */
int clr_reduce(struct clr_comparison *comparison, const struct clr_reduction_request *request,
               struct clr_reduction *reduction, struct clr_error *err);
void clr_reduction_clear(struct clr_reduction *reduction);

/* Returns the command's exit status, or -1. It gets the trace as $1, or else as its last word. */
int clr_run_test(struct clr_session *supervisor, const char *test, const char *trace,
                 struct clr_error *err);

#endif
