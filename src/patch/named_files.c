#include "patch/named_files.h"

#include "base/texts.h"
#include "patch/literal.h"
#include "patch/source_files.h"
#include "patch/target.h"

char **clr_files_of_value(const char *target, const char *value)
{
    g_autofree char *bare = g_strstrip(g_strdup(value));
    const char *path = clr_after_prefix(bare, "file:");

    /* To read a pipe would use it up. */
    if (path && clr_target_kind_of(target)->syntax == CLR_TAKES_SOURCE_FILE &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return clr_source_and_headers(path);
    return path ? g_strdupv((char *[]){(char *)path, NULL}) : NULL;
}

const char *clr_file_of_save(const char *assignment)
{
    struct clr_error ignored;
    const char *path = "";

    g_free(clr_split_assignment(assignment, &path, &ignored));
    return path;
}

char *clr_save_path(const char *pattern, const char *point)
{
    GString *path = g_string_new(pattern);

    if (g_string_replace(path, "{point}", point, 0))
        return g_string_free(path, false);
    g_string_free(path, true);
    return clr_path_with_infix(pattern, point);
}
