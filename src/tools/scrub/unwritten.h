/* Up to format 3, a recording left new memory as the driver gave it, so its results may hold freed
 * heap where nothing wrote. The recorded driver can show which bytes those are. */
#ifndef CLR_TOOLS_SCRUB_UNWRITTEN_H
#define CLR_TOOLS_SCRUB_UNWRITTEN_H

#include "tools/derive/workspace.h"

/* Sets *copy to a new trace in the workspace that has zeros there, or to NULL if the trace is of a
 * later format, or the workspace's device is not the recorded one or does not finish it. */
int clr_scrub_unwritten(struct clr_workspace *workspace, const char *trace, char **copy,
                        struct clr_error *err);

#endif
