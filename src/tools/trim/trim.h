/* Writes a trace of some launches, which starts with the memory that they use. */
#ifndef CLR_TOOLS_TRIM_TRIM_H
#define CLR_TOOLS_TRIM_TRIM_H

#include "replay/session/session.h"
#include "report/tool_result.h"

#include <clreplay/triage.h>

int clr_trim(const char *trace, const struct clr_session_options *session_options,
             const struct clr_trim_options *options, struct clr_tool_result *result,
             struct clr_error *err);

#endif
