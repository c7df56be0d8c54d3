#include "api/objects.h"
#include "tools/log/log.h"

int clr_trace_walk_calls(struct clr_trace *trace, const struct clr_calls_options *options,
                         bool (*visit)(void *context, const struct clr_trace_call *call),
                         void *context, struct clr_error *err)
{
    struct clr_calls_options own;

    if (clr_take_options(&own, sizeof own, options, err) < 0)
        return -1;
    return clr_log_calls(trace->reader, &own, visit, context, err);
}
