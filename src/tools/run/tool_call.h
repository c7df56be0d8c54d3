/* How the API calls the tools of clreplay/triage.h. */
#ifndef CLR_TOOLS_RUN_TOOL_CALL_H
#define CLR_TOOLS_RUN_TOOL_CALL_H

#include "replay/protocol/tolerance.h"
#include "replay/session/session.h"
#include "report/tool_result.h"

#include <clreplay/inspect.h>
#include <clreplay/triage.h>

/* A tool gets these from the caller's replay, and fills the result. */
struct clr_tool_call {
    const char *trace;
    struct clr_session_options session;
    struct clr_tolerance_texts tolerances;
    const char *bounds; /* This is NULL, or the file that those have their rules from. */
    struct clr_texts patches;
    /* The session's variables and those patches are the candidate's: see compare/sides.h. */
    struct clr_texts baseline_patches, baseline_variables;
    bool skips_idle_patches; /* A patch that matches nothing is no error. */
    bool portable;
    struct clr_tool_result result;
};

/* These tools take one trace as it is. Each row gives a tool its public function, clr_replay_NAME,
 * which checks the options' files and then calls clr_NAME in the tool's own folder. */
#define CLR_TRACE_TOOLS(X) X(diff) X(extract) X(check) X(view) X(reduce) X(trim) X(pack) X(export)

#define CLR_DECLARE_TOOL(name) \
    int clr_##name(struct clr_tool_call *call, const struct clr_##name##_options *options, \
                   struct clr_error *err);
CLR_TRACE_TOOLS(CLR_DECLARE_TOOL)
CLR_DECLARE_TOOL(baseline)
CLR_DECLARE_TOOL(bounds)
CLR_DECLARE_TOOL(compare)

#endif
