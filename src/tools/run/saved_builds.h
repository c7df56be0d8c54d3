/* Writes what a driver makes of a trace's programs into a folder, for --keep-builds. */
#ifndef CLR_TOOLS_RUN_SAVED_BUILDS_H
#define CLR_TOOLS_RUN_SAVED_BUILDS_H

#include "replay/session/session.h"

/* Finds out before long work whether the folder is new or empty, and can be made. */
int clr_check_builds_folder(const char *folder, struct clr_error *err);

/* Returns the path of that name in the folder, to free. If it is taken, it ends in -2, -3 and so
 * on.
 */
char *clr_unused_path(const char *folder, const char *name);

/* Builds each program in a session of its own, so no fault of a replay matters. It makes the folder
 * and its parents. A failed build or a crash of the compiler is among what it writes, and a trace
 * or patch that cannot be used gives a note. */
int clr_save_builds(struct clr_session_options options, const char *trace, const char *folder,
                    struct clr_error *err);

#endif
