#include "patch/programs.h"

#include "clc/build_log.h"
#include "graph/source/source.h"
#include "patch/kinds.h"
#include "patch/program_edit.h"

static int patch_inputs(struct clr_program_edit *edit, struct clr_error *err)
{
    const GPtrArray *inputs = edit->recorded->inputs;
    struct clr_program *program = edit->program;

    program->inputs = g_ptr_array_new_with_free_func(clr_unref);
    for (guint i = 0; i < inputs->len; i++) {
        struct clr_program *input = clr_patches_program(edit->patches, inputs->pdata[i], err);

        if (!input)
            return -1;
        g_ptr_array_add(program->inputs, clr_ref(input));
        if (input->patches) {
            g_free(program->patches);
            program->patches = g_strdup(input->patches);
        }
    }
    return 0;
}

static int apply_patches(struct clr_program_edit *edit, struct clr_error *err)
{
    const struct clr_program *program = edit->program;
    g_autofree char *number = g_strdup_printf("%zu", program->number);
    unsigned order = 0;

    for (guint i = 0; i < edit->patches->of_programs->len; i++) {
        struct clr_patch *patch = edit->patches->of_programs->pdata[i];
        const struct clr_target *target = &patch->target;

        /* A link takes other options than a compile, so a patch must give its number. */
        if (!(target->kind->forms & 1U << program->form) ||
            (program->form == CLR_FORM_LINKED && target->any_program))
            continue;
        if (!target->kind->noun)
            clr_names_add(&patch->candidates, number);
        if (!clr_target_covers(target, program))
            continue;
        /* A kind sees all that the kinds before it have changed. */
        if (target->kind->order > order && clr_edit_refresh(edit, err) < 0)
            return -1;
        order = target->kind->order;
        if (target->kind->apply(edit, patch, err) < 0)
            return clr_fail_in(err, "%s", patch->label);
    }
    return 0;
}

/* A patched source may give a typedef or struct another size, and PoCL takes any size for those.
 * This returns text to follow the code, which builds only if each such argument of the launched
 * kernels still has the size that the trace holds. It is NULL if there are no such arguments. */
static char *size_checks(const struct clr_catalog *catalog, const struct clr_program *program,
                         const struct clr_outline *outline)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < catalog->kernels->len; i++) {
        const struct clr_kernel_entry *entry = catalog->kernels->pdata[i];
        const struct clr_kernel *kernel = entry->kernel;
        const struct clr_program *unit =
            kernel->program->form == CLR_FORM_LINKED
                ? clr_source_unit_of_kernel(kernel->program, kernel->name)
                : kernel->program;

        for (size_t j = 0; unit && unit->record == program->record && j < kernel->count; j++) {
            const char *type = kernel->params[j].type;
            const char *word = strrchr(type, ' ') ? strrchr(type, ' ') + 1 : type;
            const struct clr_value *value = entry->args[j].values;

            if (value->kind == CLR_VALUE_BYTES && !clr_type_parse(type).scalar &&
                clr_tokens_have(outline->lexed.code, word))
                g_string_append_printf(text,
                                       "\n\nvoid clr_guard(char " CLR_GUARD_PREFIX
                                       "%s_%s[sizeof(%s) == %zu ? 1 : -1]);",
                                       kernel->name, kernel->params[j].name, type, value->size);
        }
    }
    return g_string_free(text, !text->len);
}

static int patch_program(struct clr_program_edit *edit, struct clr_error *err)
{
    const struct clr_catalog *catalog = edit->patches->tools.catalog;
    struct clr_program *program = edit->program;

    if ((edit->recorded->inputs && patch_inputs(edit, err) < 0) || apply_patches(edit, err) < 0)
        return -1;
    if (program->form == CLR_FORM_BINARY)
        clr_patches_note(edit->patches,
                         "program %zu is a binary, which only source:%zu can change; record with "
                         "--force-source to patch its text",
                         program->number, program->number);
    if (program->form != CLR_FORM_SOURCE || !program->patches)
        return 0;
    if (clr_edit_refresh(edit, err) < 0)
        return -1;
    if (catalog)
        program->guards = size_checks(catalog, program, edit->outline);
    return clr_write_constants(edit, err);
}

struct clr_program *clr_patches_program(struct clr_patches *patches, struct clr_program *program,
                                        struct clr_error *err)
{
    struct clr_program_edit edit = {.patches = patches, .recorded = program, .is_stale = true};
    void *key = GSIZE_TO_POINTER(program->record);
    void *known = NULL;
    int status;

    if (!program->record || !patches->of_programs->len ||
        g_hash_table_lookup_extended(patches->programs, key, NULL, &known))
        return known ? known : program;
    edit.program = clr_program_like(program);
    edit.source = program->form == CLR_FORM_SOURCE ? g_bytes_get_data(program->given, NULL) : NULL;
    status = patch_program(&edit, err);
    clr_program_edit_clear(&edit);
    if (status < 0 || !edit.program->patches)
        g_clear_pointer(&edit.program, clr_unref);
    if (status < 0)
        return NULL;
    g_hash_table_insert(patches->programs, key, edit.program);
    return edit.program ? edit.program : program;
}

static void clear_kernel(void *entry)
{
    clr_unref(*(struct clr_kernel **)entry);
}

struct clr_kernel *clr_patches_kernel(struct clr_patches *patches, struct clr_kernel *kernel,
                                      struct clr_error *err)
{
    struct clr_program *program = clr_patches_program(patches, kernel->program, err);
    struct clr_kernel **patched;

    if (!program || program == kernel->program)
        return program ? kernel : NULL;
    if (!patches->kernels)
        patches->kernels =
            clr_object_table_new(CLR_OBJECT_KERNEL, sizeof(struct clr_kernel *), clear_kernel);
    patched = clr_entry_of(patches->kernels, kernel);
    if (!*patched)
        *patched = clr_kernel_new(kernel->object.id, program, kernel->name,
                                  (struct clr_params){kernel->count, kernel->params});
    return *patched;
}
