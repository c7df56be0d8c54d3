/* The failure that a reduction must keep: a verdict, or the exit status of the user's test. */
#ifndef CLR_TOOLS_REDUCE_FAILURE_H
#define CLR_TOOLS_REDUCE_FAILURE_H

#include "tools/compare/comparison.h"
#include "tools/derive/workspace.h"

struct clr_failure {
    const char *test; /* NULL, or a shell command that gets the trace as $1 or as its last word */
    struct clr_workspace *workspace; /* its session runs the test */
    struct clr_comparison *comparison;

    /* The rest starts zeroed. */
    int test_status;
    struct clr_verdict first;  /* of the whole trace */
    struct clr_verdict latest; /* of the latest trace in which the failure has recurred */
    bool keeps_element; /* the first wrong element must have the same place and right value */
    bool keeps_value;   /* it must have the same wrong value too */
};

/* Fails if the trace has no failure that can be kept. */
int clr_failure_find(struct clr_failure *failure, const char *trace, struct clr_error *err);
void clr_failure_clear(struct clr_failure *failure);

/* Whether the trace fails in the same way. `err` is set only if that could not be tried. */
bool clr_failure_recurs(struct clr_failure *failure, const char *trace, struct clr_error *err);

/* From now on, what the first and the latest verdict agree on of a difference must stay. A wrong
 * value that is garbage may be another in each run, and cannot be asked to. */
void clr_failure_pin_difference(struct clr_failure *failure);

#endif
