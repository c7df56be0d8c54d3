/* Finds the traces and the stored baselines that a user has named by their folders. */
#ifndef CLR_TOOLS_COMPARE_FILE_LISTS_H
#define CLR_TOOLS_COMPARE_FILE_LISTS_H

#include "replay/session/session.h"

/* Adds the paths with that ending in the folder and below, to free, in the order of their names. It
 * also adds any folder that it cannot list, which then fails as a file that cannot be read. */
void clr_list_folder(GPtrArray *files, const char *folder, const char *ending,
                     struct clr_notes notes);

/* Each of the paths is a trace, or a folder that must have some. */
int clr_list_traces(GPtrArray *traces, const char *const *paths, struct clr_notes notes,
                    struct clr_error *err);

#endif
