/* What a confined worker may open by itself, as a Landlock ruleset. */
#ifndef CLR_REPLAY_SESSION_VISIBLE_PATHS_H
#define CLR_REPLAY_SESSION_VISIBLE_PATHS_H

#include "base/error.h"
#include "base/texts.h"

/* It may read the system, the driver `library`, the user's layers and `readable`, use the GPUs, and
 * read and write `writable`. Both lists end with NULL. The `variables` may name other layers and
 * libraries than those of this process do. Returns the ruleset's descriptor, and sets
 * *search_path to the part of PATH that it can use, to free. */
int clr_make_ruleset(const char *library, const char *const *readable, const char *const *writable,
                     struct clr_texts variables, char **search_path, struct clr_error *err);

/* Returns the real path of a library that is named as for dlopen, to free. It is NULL for a bare
 * name that LD_LIBRARY_PATH does not have. */
char *clr_find_library(const char *name);

#endif
