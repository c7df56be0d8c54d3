/* Takes out of a trace what the program never meant to give to OpenCL, before it is shared. */
#ifndef CLR_TOOLS_SCRUB_SCRUB_H
#define CLR_TOOLS_SCRUB_SCRUB_H

#include "tools/scrub/padding.h"

/* Returns a new trace in the workspace without the command line, host paths and padding; NULL on
 * failure. It adds to `kept` a line for each such thing that has to stay. */
char *clr_scrub(struct clr_workspace *workspace, const char *trace, enum clr_scrub_level level,
                GPtrArray *kept, struct clr_error *err);

/* For a new recording: clears, in place, the padding of by-value arguments that can reach nothing.
 * It runs none of the trace's kernels, and leaves the file alone if it fails or finds none. */
int clr_scrub_arguments(const char *trace, const struct clr_session_options *options,
                        struct clr_error *err);

#endif
