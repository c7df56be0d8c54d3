#include "patch/named_files.h"

#include "base/texts.h"
#include "clc/text/directives.h"
#include "clc/text/includes.h"
#include "patch/literal.h"
#include "patch/target.h"

struct search {
    GPtrArray *paths;  /* the source, then its headers */
    GHashTable *files; /* a struct clr_included for each path */
};

static void free_included(void *included)
{
    g_free((char *)((struct clr_included *)included)->text);
    g_free(included);
}

/* Takes the path. NULL if there is no such file. */
static const struct clr_included *add_file(struct search *search, char *path)
{
    struct clr_included *included = g_hash_table_lookup(search->files, path);
    char *text;

    if (included || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, NULL, NULL)) {
        g_free(path);
        return included;
    }
    included = g_memdup2(&(struct clr_included){path, text}, sizeof *included);
    g_ptr_array_add(search->paths, path);
    g_hash_table_insert(search->files, path, included);
    return included;
}

static const struct clr_included *find(void *context, const char *includer, const char *spelling)
{
    struct search *search = context;
    g_autofree char *folder = g_path_get_dirname(*includer ? includer : search->paths->pdata[0]);
    g_autofree char *name = g_strndup(spelling + 1, strlen(spelling) - 2);

    return add_file(search, *name == '/' ? g_strdup(name) : g_build_filename(folder, name, NULL));
}

static bool includes_by_macro(const struct clr_included *file)
{
    struct clr_directive directive = {.end = file->text};

    while (clr_next_directive(&directive))
        if (strcmp(directive.name, "include") == 0 && clr_word_length(directive.operand))
            return true;
    return false;
}

/* Build options or another patch may define the macro, and so pick any of them. */
static void add_headers_beside(struct search *search, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GSList *names = NULL;

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_regex_match_simple("\\.(h|hpp|cl|clh|inc)$", name, G_REGEX_RAW, 0))
            names = g_slist_prepend(names, g_strdup(name));
    names = g_slist_sort(names, (GCompareFunc)strcmp);
    for (const GSList *link = names; link; link = link->next)
        add_file(search, g_build_filename(folder, link->data, NULL));
    g_slist_free_full(names, g_free);
}

static void add_source(struct search *search, const char *path)
{
    const struct clr_included *source = add_file(search, g_strdup(path));

    if (source)
        free(clr_expand_includes(source->text, "", (struct clr_includer){find, search}));
    for (guint i = 0, count = search->paths->len; i < count; i++)
        if (includes_by_macro(g_hash_table_lookup(search->files, search->paths->pdata[i])))
            add_headers_beside(search, search->paths->pdata[i]);
}

char **clr_files_of_value(const char *target, const char *value)
{
    g_autofree char *bare = g_strstrip(g_strdup(value));
    const char *path = clr_after_prefix(bare, "file:");
    struct search search;

    if (!path)
        return NULL;
    search.paths = g_ptr_array_new_null_terminated(1, NULL, true);
    search.files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_included);
    if (clr_target_kind_of(target) == CLR_TARGET_SOURCE)
        add_source(&search, path);
    if (!search.paths->len)
        g_ptr_array_add(search.paths, g_strdup(path));
    g_hash_table_unref(search.files);
    return (char **)g_ptr_array_free(search.paths, false);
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
