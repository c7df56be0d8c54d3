/* Turns the records of a trace that has calls into actions. It streams, and makes up for what a
 * trace leaves out: it repeats the clSetKernelArg calls that a launch implies, gives each transfer
 * an array, and knows from the program's own waits when an output can be checked. */
#ifndef CLR_GRAPH_CALLS_ACTIONS_H
#define CLR_GRAPH_CALLS_ACTIONS_H

#include "graph/calls/action.h"
#include "graph/calls/survey.h"
#include "graph/resolve/summary.h"

/* It starts at the first record. The reader and the survey must outlive it. */
struct clr_actions *clr_actions_new(struct clr_reader *reader, const struct clr_survey *survey);
void clr_actions_free(struct clr_actions *actions);

/* Fills in the next action, which the caller clears. Its data is for clr_reader_load. */
enum clr_next clr_actions_next(struct clr_actions *actions, struct clr_action *action,
                               struct clr_error *err);

/* A launch that stands for its own calls, and that the driver accepted. */
struct clr_plain_launch {
    const struct clr_record *record;
    uint64_t record_number, number;
    const char *kernel;
    const struct clr_value *args; /* It has one for each bit of the record's `sets`. */
    const struct clr_range *range;
};

enum clr_direct_outcome { CLR_DIRECT_FAILED = -1, CLR_DIRECT_DONE, CLR_DIRECT_DECLINED };

/* It gets each such launch of its thread that no action is due before. One that it does gets no
 * actions, which would cost several times as much. */
struct clr_direct_launcher {
    enum clr_direct_outcome (*launch)(void *context, const struct clr_plain_launch *launch,
                                      struct clr_error *err);
    void *context;
    uint64_t thread;
};

void clr_actions_set_launcher(struct clr_actions *actions, struct clr_direct_launcher launcher);

/* What the records so far add up to. */
const struct clr_summary *clr_actions_summary(const struct clr_actions *actions);

#endif
