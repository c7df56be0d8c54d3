/* The programs that a trace builds. */
#include "api/objects.h"
#include "graph/resolve/catalog.h"
#include "graph/source/program_parts.h"

static bool visit_program(const struct clr_program *program,
                          bool (*visit)(void *context, const struct clr_trace_program *program),
                          void *context)
{
    g_autoptr(GPtrArray) files = clr_included_files(program);
    g_autofree const char **paths = g_new0(const char *, files->len + 1);
    g_autofree const char **texts = g_new0(const char *, files->len + 1);
    struct clr_trace_program view = {.number = program->number,
                                     .form = clr_form_name(program->form),
                                     .options = program->options ? program->options : "",
                                     .include_paths = paths,
                                     .include_texts = texts};

    for (guint i = 0; i < files->len; i++) {
        paths[i] = ((const struct clr_included *)files->pdata[i])->path;
        texts[i] = ((const struct clr_included *)files->pdata[i])->text;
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
