#include "tools/compare/file_lists.h"

void clr_list_folder(GPtrArray *files, const char *folder, const char *ending,
                     struct clr_notes notes)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    GSList *paths = NULL;

    if (!entries)
        g_ptr_array_add(files, g_strdup(folder));
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        paths = g_slist_prepend(paths, g_build_filename(folder, name, NULL));
    paths = g_slist_sort(paths, (GCompareFunc)strcmp);
    for (const GSList *link = paths; link; link = link->next) {
        const char *path = link->data;

        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (g_str_has_suffix(path, ending))
                g_ptr_array_add(files, g_strdup(path));
        } else if (g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            g_autofree char *note = g_strdup_printf(
                "%s is a link to a folder, and is not searched; name it to take its traces too",
                path);

            clr_note(notes, note);
        } else {
            clr_list_folder(files, path, ending, notes);
        }
    }
    g_slist_free_full(paths, g_free);
}

int clr_list_traces(GPtrArray *traces, const char *const *paths, struct clr_notes notes,
                    struct clr_error *err)
{
    if (!*paths)
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no trace to compare; give `traces`, or a replay that has one");
    for (const char *const *path = paths; *path; path++) {
        guint before = traces->len;

        if (g_file_test(*path, G_FILE_TEST_IS_DIR))
            clr_list_folder(traces, *path, ".cltrace", notes);
        else
            g_ptr_array_add(traces, g_strdup(*path));
        if (traces->len == before)
            return clr_fail(err, CLR_BAD_INPUT, "%s has no .cltrace files", *path);
    }
    return 0;
}
