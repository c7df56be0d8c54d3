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

/* What the records so far add up to. */
const struct clr_summary *clr_actions_summary(const struct clr_actions *actions);

#endif
