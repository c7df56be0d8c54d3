/* The steps of a scrub. */
#ifndef CLR_TOOLS_SCRUB_STEPS_H
#define CLR_TOOLS_SCRUB_STEPS_H

#include "tools/derive/copy_trace.h"
#include "tools/derive/workspace.h"

enum clr_scrub_level {
    /* Clears only by-value arguments whose padding can reach nothing. It runs no kernel. */
    CLR_SCRUB_ARGUMENTS,
    /* Clears all that no kernel seems to read as another type. It runs no kernel. */
    CLR_SCRUB_UNCHECKED,
    /* Clears all that a replay shows not to matter, or does as above if there can be none. */
    CLR_SCRUB_CHECKED,
};

struct clr_scrub {
    struct clr_workspace *workspace;
    enum clr_scrub_level level;
    GPtrArray *kept;
    const char *trace; /* This is the input of the current step. */
    char *copy;        /* The step sets this to its output, unless it has nothing to change. */
};

/* Up to format 3, a recording left new memory as the driver gave it, so its results may hold freed
 * heap where nothing wrote. This puts zeros there, if the recorded driver is at hand to show which
 * bytes those are. */
int clr_scrub_unwritten(struct clr_scrub *scrub, struct clr_error *err);

/* Drops the command line and the paths of the recording machine. Included files become part of
 * their program's text, but for those under #if 0. It always makes a copy. */
int clr_scrub_paths(struct clr_scrub *scrub, struct clr_error *err);

/* Clears the padding of struct and three-lane vector values, where a program leaves whatever its
 * stack or heap held before. */
int clr_scrub_padding(struct clr_scrub *scrub, struct clr_error *err);

/* Writes the step's output, in place of any earlier one. */
static inline int clr_scrub_copy(struct clr_scrub *scrub, struct clr_copy_options options,
                                 struct clr_error *err)
{
    clr_workspace_discard(scrub->copy);
    scrub->copy = clr_workspace_path(scrub->workspace);
    return clr_copy_trace(scrub->trace, scrub->copy, options, err);
}

#endif
