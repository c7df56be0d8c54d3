#include "graph/source/program_parts.h"

const char *clr_form_name(enum clr_program_form form)
{
    static const char *const names[] = {[CLR_FORM_SOURCE] = "source",
                                        [CLR_FORM_BINARY] = "binary",
                                        [CLR_FORM_SPIRV] = "spirv",
                                        [CLR_FORM_BUILT_IN] = "built-in",
                                        [CLR_FORM_LINKED] = "linked"};

    return names[form];
}

char *clr_own_options(const struct clr_program *program)
{
    GString *options = g_string_new(program->options);

    g_string_replace(options, " " CLR_ARGUMENT_INFO, "", 0);
    g_string_replace(options, CLR_ARGUMENT_INFO, "", 0);
    return g_strstrip(g_string_free(options, false));
}

static int compare_paths(const void *one, const void *other)
{
    return strcmp(((const struct clr_included *)one)->path,
                  ((const struct clr_included *)other)->path);
}

GPtrArray *clr_included_files(const struct clr_program *program)
{
    g_autoptr(GList) named =
        program->files ? g_list_sort(g_hash_table_get_values(program->files), compare_paths) : NULL;
    GPtrArray *files = g_ptr_array_new();

    /* Several directives may name one file. */
    for (const GList *link = named; link; link = link->next)
        if (!link->prev || compare_paths(link->prev->data, link->data) != 0)
            g_ptr_array_add(files, link->data);
    return files;
}
