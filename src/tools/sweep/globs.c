#include "tools/sweep/globs.h"

#include "patch/literal.h"
#include "patch/target.h"
#include "points/axis.h"

#include <glob.h>

static int compare_paths(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static int append_file(GString *text, const char *path, struct clr_error *err)
{
    if (strpbrk(path, "\\\r\n") || g_ascii_isspace(path[strlen(path) - 1]))
        return clr_fail(err, CLR_BAD_INPUT,
                        "it matches \"%s\", and a value's name cannot have a backslash or a line "
                        "break, or end in a space; rename that file",
                        path);
    g_string_append(text, "file:");
    for (const char *at = path; *at; at++) {
        if (strchr(CLR_ITEM_SIGNS, *at))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *at);
    }
    return 0;
}

static int append_matches(GString *text, const char *pattern, struct clr_error *err)
{
    glob_t found = {0};
    size_t count = 0;
    int status = 0;

    /* glob sorts by the locale, and a sweep's points must be the same everywhere. */
    if (glob(pattern, GLOB_NOSORT | GLOB_MARK | GLOB_BRACE | GLOB_TILDE, NULL, &found) == 0)
        qsort((void *)found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_paths);
    for (size_t i = 0; i < found.gl_pathc && status == 0; i++) {
        if (g_str_has_suffix(found.gl_pathv[i], "/"))
            continue;
        if (count++)
            g_string_append_c(text, ',');
        status = append_file(text, found.gl_pathv[i], err);
    }
    if (!count)
        status = clr_fail(err, CLR_BAD_INPUT, "no file matches %s%s", pattern,
                          found.gl_pathc ? "; for the files in a folder, add /*" : "");
    globfree(&found);
    return status;
}

/* What is malformed stays as it is, for the parser of axes to name. */
static char *expand(const char *assignment, struct clr_error *err)
{
    const char *values;
    g_autofree char *target = clr_split_assignment(assignment, &values, err);
    g_autoptr(GString) text = NULL;

    if (!target || clr_target_takes_text(clr_target_kind_of(target)))
        return g_strdup(assignment);
    text = g_string_new_len(assignment, values - assignment);
    do {
        const char *start = values;
        g_autofree char *item = clr_axis_take_item(&values);
        const char *pattern = clr_after_prefix(item, "glob:");

        if (!pattern)
            g_string_append_len(text, start, values - start);
        else if (append_matches(text, pattern, err) < 0)
            return NULL;
        if (*values)
            g_string_append_c(text, ',');
    } while (*values++);
    return g_string_free(g_steal_pointer(&text), false);
}

char **clr_expand_globs(struct clr_texts assignments, struct clr_error *err)
{
    g_auto(GStrv) expanded = g_new0(char *, assignments.count + 1);

    for (size_t i = 0; i < assignments.count; i++) {
        expanded[i] = expand(assignments.items[i], err);
        if (!expanded[i]) {
            clr_error_prefix(err, "--vary %s", assignments.items[i]);
            return NULL;
        }
    }
    return g_steal_pointer(&expanded);
}
