/* The programs that a trace builds. */
#include "api/objects.h"
#include "clc/text/includes.h"
#include "graph/resolve/catalog.h"

static int compare_paths(const void *one, const void *other)
{
    return strcmp(((const struct clr_included *)one)->path,
                  ((const struct clr_included *)other)->path);
}

static bool visit_program(const struct clr_program *program,
                          bool (*visit)(void *context, const struct clr_trace_program *program),
                          void *context)
{
    static const char *const forms[] = {[CLR_FORM_SOURCE] = "source",
                                        [CLR_FORM_BINARY] = "binary",
                                        [CLR_FORM_SPIRV] = "spirv",
                                        [CLR_FORM_BUILT_IN] = "built-in",
                                        [CLR_FORM_LINKED] = "linked"};
    g_autoptr(GList) files =
        program->files ? g_list_sort(g_hash_table_get_values(program->files), compare_paths) : NULL;
    g_autofree const char **paths = g_new0(const char *, g_list_length(files) + 1);
    g_autofree const char **texts = g_new0(const char *, g_list_length(files) + 1);
    struct clr_trace_program view = {.number = program->number,
                                     .form = forms[program->form],
                                     .options = program->options ? program->options : "",
                                     .include_paths = paths,
                                     .include_texts = texts};
    size_t count = 0;

    /* Several directives may name one file. */
    for (const GList *link = files; link; link = link->next) {
        const struct clr_included *file = link->data;

        if (count && strcmp(paths[count - 1], file->path) == 0)
            continue;
        paths[count] = file->path;
        texts[count++] = file->text;
    }
    if (program->given)
        view.code = g_bytes_get_data(program->given, &view.size);
    return visit(context, &view);
}

int clr_trace_walk_programs(struct clr_trace *trace,
                            bool (*visit)(void *context, const struct clr_trace_program *program),
                            void *context, struct clr_error *err)
{
    struct clr_catalog catalog;
    int status = clr_catalog_read(&catalog, trace->reader, err);

    for (guint i = 0; status == 0 && i < catalog.programs->len; i++)
        if (!visit_program(catalog.programs->pdata[i], visit, context))
            status = 1;
    clr_catalog_clear(&catalog);
    return status;
}
