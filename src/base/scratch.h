/* Temporary folders, which go even if the process is killed. */
#ifndef CLR_BASE_SCRATCH_H
#define CLR_BASE_SCRATCH_H

#include "base/error.h"
#include "base/janitor.h"

/* A zeroed one is closed. */
struct clr_scratch {
    char *path;
    struct clr_janitor janitor;
};

/* Makes a hidden folder whose path starts with `prefix`, which is "" or ends in a slash. With NULL,
 * it makes a folder in TMPDIR. A failure also sets errno. */
int clr_scratch_open(struct clr_scratch *scratch, const char *prefix, struct clr_error *err);
void clr_scratch_close(struct clr_scratch *scratch);

/* Removes a folder with all that is in it, and follows no links. */
void clr_remove_folder(const char *folder);

#endif
