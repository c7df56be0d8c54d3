#include "base/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_FOLDERS = 8 };

char *clr_scratch_folder(struct clr_error *err)
{
    const char *parent = getenv("TMPDIR") && *getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir;
    char *folder = NULL;

    if (asprintf(&folder, "%s/clreplay-XXXXXX", parent) >= 0 && mkdtemp(folder))
        return folder;
    clr_error_set(err, CLR_CANNOT_RUN, "cannot make a folder in %s: %s; set TMPDIR", parent,
                  strerror(errno));
    free(folder);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk)
{
    (void)facts, (void)type, (void)walk;
    remove(path);
    return 0;
}

void clr_remove_folder(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
