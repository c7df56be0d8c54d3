#include "base/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_FOLDERS = 8 };

int clr_scratch_open(struct clr_scratch *scratch, const char *prefix, struct clr_error *err)
{
    const char *chosen = getenv("TMPDIR");
    const char *usual = chosen && *chosen ? chosen : P_tmpdir;
    char *path = NULL;
    int cause;

    if (asprintf(&path, "%s%sclreplay-XXXXXX", prefix ? prefix : usual, prefix ? "." : "/") >= 0 &&
        mkdtemp(path)) {
        *scratch = (struct clr_scratch){path, clr_janitor_for_path(path)};
        return 0;
    }
    cause = errno;
    if (prefix)
        clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot write in %s: %s",
                         *prefix ? prefix : ".", strerror(cause));
    else
        clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN,
                         "cannot make a folder in %s: %s; set TMPDIR", usual, strerror(cause));
    free(path);
    errno = cause;
    return -1;
}

void clr_scratch_close(struct clr_scratch *scratch)
{
    if (scratch->path)
        clr_remove_folder(scratch->path);
    clr_janitor_dismiss(&scratch->janitor);
    free(scratch->path);
    scratch->path = NULL;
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
