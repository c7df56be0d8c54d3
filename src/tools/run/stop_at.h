/* Finds the launch that --stop-at names, before gdb is started. */
#ifndef CLR_TOOLS_RUN_STOP_AT_H
#define CLR_TOOLS_RUN_STOP_AT_H

#include "replay/protocol/protocol.h"

/* The text is a launch's number, as in 17 or @17, or KERNEL@N, or a kernel for its first launch.
 * This sets the request's `stop_launch` and `stop_kernel`. */
int clr_find_stop(const char *trace, const char *text, struct clr_run_message *request,
                  struct clr_error *err);

#endif
