/* `reduce` and `export` once the driver that is right has gone. No smaller trace can be given
 * expected values then. But the guilty launch can be cut out with the values that the stored
 * baseline has, together with any launches up to the next values. */
#ifndef CLR_TOOLS_BASELINE_FROM_STORED_H
#define CLR_TOOLS_BASELINE_FROM_STORED_H

#include "tools/run/tool_call.h"

/* Both do what the tool itself does unless the baseline is a stored one. */
int clr_reduce_with_any_baseline(struct clr_tool_call *call,
                                 const struct clr_reduce_options *options, struct clr_error *err);
int clr_export_with_any_baseline(struct clr_tool_call *call,
                                 const struct clr_export_options *options, struct clr_error *err);

#endif
