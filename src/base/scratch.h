/* Temporary folders, which go even if the process is killed. */
#ifndef CLR_BASE_SCRATCH_H
#define CLR_BASE_SCRATCH_H

#include "base/error.h"
#include "base/janitor.h"

/* Zeroed, it is closed. */
struct clr_scratch {
    char *path;
    struct clr_janitor janitor;
};

/* A hidden folder whose path starts with `prefix`, which is "" or ends in a slash. With NULL, a
 * folder in TMPDIR. A failure also sets errno. */
int clr_scratch_open(struct clr_scratch *scratch, const char *prefix, struct clr_error *err);
void clr_scratch_close(struct clr_scratch *scratch);

/* With all that is in it. */
void clr_remove_folder(const char *folder);

#endif
