/* Clears the padding of struct and three-lane vector values, where a program leaves whatever its
 * stack or heap held before. */
#ifndef CLR_TOOLS_SCRUB_PADDING_H
#define CLR_TOOLS_SCRUB_PADDING_H

#include "tools/derive/workspace.h"

enum clr_scrub_level {
    /* Only by-value arguments whose padding can reach nothing. No kernel of the trace runs. */
    CLR_SCRUB_ARGUMENTS,
    /* All that no kernel seems to read as another type. No kernel of the trace runs. */
    CLR_SCRUB_UNCHECKED,
    /* All that a replay shows not to matter; or as above, if the trace does not replay. */
    CLR_SCRUB_CHECKED,
};

/* Sets *copy to a new trace in the workspace, or to NULL if there is nothing to clear. It adds to
 * `kept` a line for the padding that stays. */
int clr_scrub_padding(struct clr_workspace *workspace, const char *trace,
                      enum clr_scrub_level level, char **copy, GPtrArray *kept,
                      struct clr_error *err);

#endif
