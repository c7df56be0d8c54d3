#include "base/new_folder.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>

static bool is_free(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

    return entries ? !g_dir_read_name(entries) : !g_file_test(folder, G_FILE_TEST_EXISTS);
}

int clr_new_folder_begin(struct clr_scratch *scratch, const char *folder, struct clr_error *err)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autofree char *prefix = g_strndup(path, (size_t)(strrchr(path, '/') + 1 - path));

    if (!is_free(path))
        return clr_fail(err, CLR_BAD_INPUT, "%s is there already; give a new or empty folder",
                        folder);
    return clr_scratch_open(scratch, prefix, err);
}

int clr_new_folder_commit(const char *written, const char *folder, struct clr_error *err)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);

    if (rename(written, path) < 0)
        return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot write %s: %s", folder,
                                g_strerror(errno));
    return 0;
}
