/* Tries the editable trace after a change of its sources. A kernel then computes something new, so
 * no earlier result tells right from wrong: the drivers that are trusted do, by agreeing. */
#ifndef CLR_TOOLS_REDUCE_SOURCE_TEST_H
#define CLR_TOOLS_REDUCE_SOURCE_TEST_H

#include "tools/reduce/reducer.h"

struct clr_source_test {
    struct clr_reducer *reducer;
    bool needs_agreement;    /* The judges must give what the right driver gives. */
    bool needs_difference;   /* The wrong driver must not. */
    bool is_beyond_rounding; /* So far as that goes, only large differences count. */
};

/* Learns those from the trace as it is, and ends the result check. It fails if the trusted drivers
 * disagree already. */
int clr_source_test_start(struct clr_source_test *test, struct clr_reducer *reducer,
                          struct clr_error *err);

/* Returns whether the trace still fails in the same way with this source, which then stays. */
bool clr_try_source(const struct clr_source_test *test, struct clr_program *program,
                    const char *source);

/* Drops the parameters that the program's kernels do not use, with their arguments. */
void clr_drop_arguments(const struct clr_source_test *test, struct clr_program *program);

#endif
