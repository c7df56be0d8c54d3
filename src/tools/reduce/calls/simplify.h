/* Changes records so that a trace does without threads, maps or further devices. */
#ifndef CLR_TOOLS_REDUCE_CALLS_SIMPLIFY_H
#define CLR_TOOLS_REDUCE_CALLS_SIMPLIFY_H

#include "tools/reduce/calls/call_trace.h"

/* Returns copies of the entries, in the order in which one thread makes their calls. Callbacks stay
 * as they are. */
GArray *clr_move_to_one_thread(const struct clr_call_trace *trace);

/* These change a copy of an entry, and return whether it is still to be written. If it is a call,
 * its values are in `values`, which has room for those of any function. */
bool clr_move_to_first_device(const struct clr_call_trace *trace, struct clr_entry *entry,
                              struct clr_call_value *values);
bool clr_replace_map(const struct clr_call_trace *trace, struct clr_entry *entry,
                     struct clr_call_value *values);

#endif
