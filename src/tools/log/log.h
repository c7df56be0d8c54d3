/* `clreplay calls`: a trace as a log of its program's calls. */
#ifndef CLR_TOOLS_LOG_LOG_H
#define CLR_TOOLS_LOG_LOG_H

#include "trace/reader.h"

#include <clreplay/calls.h>

/* This is clr_trace_walk_calls, with options of this release. */
int clr_log_calls(struct clr_reader *reader, const struct clr_calls_options *options,
                  bool (*visit)(void *context, const struct clr_trace_call *call), void *context,
                  struct clr_error *err);

#endif
