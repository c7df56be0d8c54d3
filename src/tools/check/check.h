/* Looks for portability faults. Each part of the rules is a request of its own, so that a crash
 * costs only those rules. */
#ifndef CLR_TOOLS_CHECK_CHECK_H
#define CLR_TOOLS_CHECK_CHECK_H

#include "replay/session/session.h"
#include "report/tool_result.h"

#include <clreplay/triage.h>

int clr_check(const char *trace, const struct clr_session_options *session_options,
              const struct clr_check_options *options, struct clr_tool_result *result,
              struct clr_error *err);

#endif
