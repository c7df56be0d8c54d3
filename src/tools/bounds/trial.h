/* Compares two drivers on one trace in rounds. Each round has the bounds that the earlier ones
 * lead to, and the drivers change sides, until those bounds have held several times in a row. */
#ifndef CLR_TOOLS_BOUNDS_TRIAL_H
#define CLR_TOOLS_BOUNDS_TRIAL_H

#include "tools/compare/comparison.h"

struct clr_trial {
    const struct clr_tool_call *call;
    const char *trace;
    size_t sides[2];        /* These are the drivers' places among those that were given. */
    const char *devices[2]; /* These are as --device takes them. */
    double margin;

    /* clr_trial_run sets the rest. */
    GPtrArray *evidence;
    /* It has the first wrong culprit of each argument, as the first driver would see it as the
     * baseline, and any fault. Its reason says what else keeps the bounds from being enough. */
    struct clr_verdict found;
    GPtrArray *unsettled; /* The last round has differed in this evidence's arguments. */
};

/* Clear it even after a failure. */
int clr_trial_run(struct clr_trial *trial, struct clr_error *err);
void clr_trial_clear(void *trial);

/* Compares the drivers once more under these rules. The caller clears the verdict. */
int clr_trial_replay(const struct clr_trial *trial, const char *rules, struct clr_verdict *verdict,
                     struct clr_error *err);

/* Whether a rule could be about this culprit: it is no call, printed text or transfer. */
bool clr_is_in_argument(const struct clr_difference_message *at);

#endif
