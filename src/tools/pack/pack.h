/* Makes a whole trace fit to share: without what is private, and as small as it goes. */
#ifndef CLR_TOOLS_PACK_PACK_H
#define CLR_TOOLS_PACK_PACK_H

#include "replay/session/session.h"
#include "report/tool_result.h"

/* `output` may be the trace itself. */
int clr_pack(const char *trace, struct clr_session_options options, const char *output,
             struct clr_tool_result *result, struct clr_error *err);

#endif
