#include "patch/size_checks.h"

#include "graph/source/source.h"

char *clr_guard_arguments(const struct clr_catalog *catalog, const struct clr_program *program,
                          const struct clr_lexed *lexed)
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
                clr_tokens_have(lexed->code, word))
                g_string_append_printf(text,
                                       "\n\nvoid clr_guard(char " CLR_GUARD_PREFIX
                                       "%s_%s[sizeof(%s) == %zu ? 1 : -1]);",
                                       kernel->name, kernel->params[j].name, type, value->size);
        }
    }
    return g_string_free(text, !text->len);
}
