/* The failure that a reduction must keep: a verdict, or the exit status of the user's test. */
#ifndef CLR_TOOLS_REDUCE_FAILURE_H
#define CLR_TOOLS_REDUCE_FAILURE_H

#include "tools/compare/comparison.h"
#include "tools/derive/workspace.h"

struct clr_failure {
    const char
        *test; /* This shell command gets the trace as $1 or as its last word. It may be NULL. */
    struct clr_workspace *workspace; /* Its session runs the test. */
    struct clr_comparison *comparison;
    /* Unless this is NULL, a trace that fails must also be `same` in this comparison. */
    struct clr_comparison *reference;
    bool of_calls; /* The failure does not show in the portable replay. */

    /* The rest starts zeroed. */
    int test_status;
    struct clr_verdict first;  /* This is the whole trace's verdict. */
    struct clr_verdict latest; /* This is from the latest trace that failed in the same way. */
    bool has_stale_outputs;    /* The last trace failed so, but the reference gave other outputs. */
    bool keeps_element; /* The first wrong element must keep its place and its right value. */
    bool keeps_value;   /* It must keep its wrong value too. */
};

/* Fails if the trace has no failure that can be kept. One that passes is compared up to
 * `chances` times. */
int clr_failure_find(struct clr_failure *failure, const char *trace, unsigned chances,
                     struct clr_error *err);
void clr_failure_clear(struct clr_failure *failure);

/* Whether the trace fails in the same way. `err` is set only if that could not be tried. */
bool clr_failure_recurs(struct clr_failure *failure, const char *trace, struct clr_error *err);

/* Whether a copy of the trace that has no calls shows the failure too. That copy's verdict, which
 * names commands in place of calls, then becomes the first. `err` is as above. */
bool clr_failure_is_portable(struct clr_failure *failure, const char *copy, struct clr_error *err);

/* From now on, what the first and the latest verdict agree on of a difference must stay. A wrong
 * value that is garbage may be another in each run, and cannot be asked to. */
void clr_failure_pin_difference(struct clr_failure *failure);

#endif
