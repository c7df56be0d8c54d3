/* Copies a trace without its command line and without the paths of the machine that recorded it. */
#ifndef CLR_TOOLS_SCRUB_PATHS_H
#define CLR_TOOLS_SCRUB_PATHS_H

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

/* Included files become part of their program's text, but for those under #if 0. It sets
 * *may_matter if only a replay can show that the programs still do the same, and adds to `kept` a
 * line for each program whose paths cannot be taken out. */
int clr_scrub_paths(const char *trace, const char *path, bool *may_matter, GPtrArray *kept,
                    struct clr_error *err);

#endif
