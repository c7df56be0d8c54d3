#include "patch/source_files.h"

#include "base/files.h"
#include "clc/text/directives.h"

struct clr_included *clr_included_new(char *path, char *text)
{
    return g_memdup2(&(struct clr_included){.path = path, .text = text},
                     sizeof(struct clr_included));
}

void clr_included_free(void *included)
{
    g_free((char *)((struct clr_included *)included)->path);
    g_free((char *)((struct clr_included *)included)->text);
    g_free(included);
}

/* Takes the path. A file that holds no text is listed all the same, but gives NULL. */
static const struct clr_included *add_file(struct clr_source_files *files, char *path,
                                           struct clr_error *err)
{
    struct clr_included *file = g_hash_table_lookup(files->by_path, path);
    g_autofree char *text = NULL;
    size_t size;

    if (file) {
        g_free(path);
        return file->text ? file : NULL;
    }
    file = clr_included_new(path, NULL);
    g_ptr_array_add(files->paths, path);
    g_hash_table_insert(files->by_path, path, file);
    text = clr_read_file(path, &size, err);
    if (text && strlen(text) != size)
        clr_error_set(err, CLR_BAD_INPUT,
                      "%s holds NUL bytes, as UTF-16 and binaries do; save the source as UTF-8",
                      path);
    else
        file->text = g_steal_pointer(&text);
    return file->text ? file : NULL;
}

static const struct clr_included *add_header(struct clr_source_files *files, const char *includer,
                                             const char *name)
{
    g_autofree char *folder = g_path_get_dirname(includer);
    g_autofree char *path = *name == '/' ? g_strdup(name) : g_build_filename(folder, name, NULL);
    struct clr_error ignored;

    return g_file_test(path, G_FILE_TEST_IS_REGULAR)
               ? add_file(files, g_steal_pointer(&path), &ignored)
               : NULL;
}

const char *clr_source_files_open(struct clr_source_files *files, const char *path,
                                  struct clr_error *err)
{
    const struct clr_included *source;

    clr_source_files_clear(files);
    files->paths = g_ptr_array_new_null_terminated(1, NULL, true);
    files->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, clr_included_free);
    source = add_file(files, g_strdup(path), err);
    if (source && !*source->text)
        clr_error_set(err, CLR_BAD_INPUT, "%s is empty", path);
    return source && *source->text ? source->text : NULL;
}

void clr_source_files_clear(struct clr_source_files *files)
{
    g_clear_pointer(&files->paths, g_ptr_array_unref);
    g_clear_pointer(&files->by_path, g_hash_table_unref);
}

const struct clr_included *clr_source_files_find(void *context, const char *includer,
                                                 const char *spelling)
{
    struct clr_source_files *files = context;
    g_autofree char *name = g_strndup(spelling + 1, strlen(spelling) - 2);
    const struct clr_included *from =
        files->paths
            ? g_hash_table_lookup(files->by_path, *includer ? includer : files->paths->pdata[0])
            : NULL;

    return from && from->text ? add_header(files, from->path, name) : NULL;
}

static bool includes_by_macro(const struct clr_included *file)
{
    struct clr_directive directive = {.end = file->text};

    while (file->text && clr_next_directive(&directive))
        if (clr_directive_includes(&directive) && clr_word_length(directive.operand))
            return true;
    return false;
}

/* Build options or another patch may define the macro, and so pick any of them. */
static void add_headers_beside(struct clr_source_files *files, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GSList *names = NULL;

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_regex_match_simple("\\.(h|hpp|cl|clh|inc)$", name, G_REGEX_RAW, 0))
            names = g_slist_prepend(names, g_strdup(name));
    names = g_slist_sort(names, (GCompareFunc)strcmp);
    for (const GSList *link = names; link; link = link->next)
        add_header(files, path, link->data);
    g_slist_free_full(names, g_free);
}

char **clr_source_and_headers(const char *path)
{
    struct clr_source_files files = {0};
    struct clr_error ignored;
    const char *source = clr_source_files_open(&files, path, &ignored);
    char **paths;

    if (source)
        free(clr_expand_includes(source, "", (struct clr_includer){clr_source_files_find, &files}));
    for (guint i = 0, count = files.paths->len; i < count; i++)
        if (includes_by_macro(g_hash_table_lookup(files.by_path, files.paths->pdata[i])))
            add_headers_beside(&files, files.paths->pdata[i]);
    paths = g_strdupv((char **)files.paths->pdata);
    clr_source_files_clear(&files);
    return paths;
}
