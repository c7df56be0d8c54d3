/* The glob: values of --vary. A worker cannot list folders, so only the host sees them. */
#ifndef CLR_TOOLS_SWEEP_GLOBS_H
#define CLR_TOOLS_SWEEP_GLOBS_H

#include "base/error.h"
#include "base/texts.h"

/* Returns each TARGET=VALUES with a file: for each match in the place of a glob:, in the order of
 * the names' bytes. It is NULL on failure. Free it with g_strfreev. */
char **clr_expand_globs(struct clr_texts assignments, struct clr_error *err);

#endif
