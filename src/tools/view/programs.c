#include "tools/view/programs.h"

#include "clc/text/includes.h"
#include "report/host_paths.h"
#include "report/viewer_page.h"

struct sources {
    GString *blocks;
    GHashTable *ids; /* It has the id of the block for each text. */
};

static json_t *describe_file(struct sources *sources, const char *name, const char *text)
{
    char *id = g_hash_table_lookup(sources->ids, text);

    if (!id) {
        g_autofree char *shown = clr_source_without_paths(text, &(bool){false});

        id = g_strdup_printf("source%u", g_hash_table_size(sources->ids));
        g_hash_table_insert(sources->ids, (void *)text, id);
        clr_add_block(sources->blocks, id, shown, strlen(shown));
    }
    return json_pack("{so ss}", "name", json_text(name), "block", id);
}

static int by_path(const void *one, const void *other)
{
    return strcmp(((const struct clr_included *)one)->path,
                  ((const struct clr_included *)other)->path);
}

static json_t *describe_files(struct sources *sources, const struct clr_program *program)
{
    g_autoptr(GList) included =
        program->files ? g_list_sort(g_hash_table_get_values(program->files), by_path) : NULL;
    json_t *files = json_array();

    if (program->given &&
        (program->form == CLR_FORM_SOURCE || program->form == CLR_FORM_BUILT_IN)) {
        const char *text = g_bytes_get_data(program->given, NULL);

        json_array_append_new(files, describe_file(sources, "source", text ? text : ""));
    }
    for (const GList *link = included; link; link = link->next) {
        const struct clr_included *file = link->data;
        g_autofree char *name = g_path_get_basename(file->path);

        /* Several directives may name one file. */
        if (!link->prev || by_path(link->prev->data, file) != 0)
            json_array_append_new(files, describe_file(sources, name, file->text));
    }
    return files;
}

static json_t *describe_program(struct sources *sources, const struct clr_program *program)
{
    static const char *const forms[] = {[CLR_FORM_SOURCE] = "source",
                                        [CLR_FORM_BINARY] = "binary",
                                        [CLR_FORM_SPIRV] = "SPIR-V",
                                        [CLR_FORM_BUILT_IN] = "built-in",
                                        [CLR_FORM_LINKED] = "linked"};
    g_autofree char *options =
        clr_options_without_paths(program->options ? program->options : "", &(bool){false});
    json_t *linked = json_array();

    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++) {
        const struct clr_program *input = program->inputs->pdata[i];

        json_array_append_new(linked, json_integer((json_int_t)input->number));
    }
    return json_pack(
        "{sI ss sI so so so}", "number", (json_int_t)program->number, "form", forms[program->form],
        "size", (json_int_t)(program->given ? g_bytes_get_size(program->given) : 0), "options",
        json_text(options), "files", describe_files(sources, program), "linked", linked);
}

json_t *clr_describe_programs(const GPtrArray *programs, GString *blocks)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    struct sources sources = {.blocks = blocks, .ids = ids};
    json_t *list = json_array();

    for (guint i = 0; i < programs->len; i++)
        json_array_append_new(list, describe_program(&sources, programs->pdata[i]));
    return list;
}
