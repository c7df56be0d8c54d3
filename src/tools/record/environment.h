/* The environment of a recorded program. */
#ifndef CLR_TOOLS_RECORD_ENVIRONMENT_H
#define CLR_TOOLS_RECORD_ENVIRONMENT_H

#include "base/texts.h"
#include "record/collect/collector.h"

#include <limits.h>

/* Returns a list of paths that colons part, to free. `first` is a full path, and takes the place of
 * any other installation's file of that name. `list` may be NULL. */
char *clr_list_with_first(const char *first, const char *list);

/* Sets `path` to that of a loader with layers, or to "" if the machine has none. */
int clr_find_loader(char path[PATH_MAX], struct clr_error *err);

/* Returns this process's environment with each NAME=VALUE of `more` and the layer added, to free
 * with g_strfreev, or NULL. */
char **clr_recording_environment(const struct clr_spool *spool, struct clr_texts more,
                                 struct clr_error *err);

#endif
