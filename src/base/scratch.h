/* Folders for work in progress. */
#ifndef CLR_BASE_SCRATCH_H
#define CLR_BASE_SCRATCH_H

#include "base/error.h"

/* A new one in TMPDIR, whose name to free. NULL on failure. */
char *clr_scratch_folder(struct clr_error *err);

/* With all that is in it. Links are not followed. */
void clr_remove_folder(const char *folder);

#endif
