/* The calls that a `launch` record with an `object` stands for. */
#ifndef CLR_GRAPH_CALLS_LAUNCH_CALLS_H
#define CLR_GRAPH_CALLS_LAUNCH_CALLS_H

#include "graph/calls/action.h"

/* Returns the clSetKernelArg call that gave the kernel object this value. */
struct clr_call *clr_implied_set(uint64_t object, size_t index, const struct clr_value *value);

/* `range` is the launch's, whether or not its record repeats that. */
struct clr_call *clr_implied_launch(const struct clr_record *record, const struct clr_range *range);

#endif
