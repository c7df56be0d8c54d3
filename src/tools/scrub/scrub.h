/* Takes out of a trace what the program never meant to give to OpenCL, before it is shared. */
#ifndef CLR_TOOLS_SCRUB_SCRUB_H
#define CLR_TOOLS_SCRUB_SCRUB_H

#include "tools/scrub/steps.h"

/* Returns a new trace in the workspace without the command line, host paths and padding, or NULL
 * on failure. It adds to `kept` a line for each such thing that has to stay. */
char *clr_scrub(struct clr_workspace *workspace, const char *trace, enum clr_scrub_level level,
                GPtrArray *kept, struct clr_error *err);

/* Scrubs a new recording in place, at CLR_SCRUB_ARGUMENTS. It leaves the file alone if it fails or
 * finds nothing to clear. */
int clr_scrub_arguments(const char *trace, const struct clr_session_options *options,
                        struct clr_error *err);

#endif
