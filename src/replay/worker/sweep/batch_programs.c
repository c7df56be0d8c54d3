#include "replay/worker/sweep/batch_programs.h"

#include "graph/source/source.h"

struct rewriting {
    const struct clr_program *whole;
    const GArray *heads;
    struct clr_batch_shape shape;
};

/* A kernel whose head comes from a macro may be in any unit, and the preprocessor finds it there.
 */
static char *rewritten_text(const struct rewriting *rewriting, const struct clr_program *unit)
{
    g_autoptr(clr_outline) outline = clr_program_outline(unit);
    g_autoptr(GArray) heads = g_array_new(false, false, sizeof(struct clr_batch_head));

    for (guint i = 0; i < rewriting->heads->len; i++) {
        const struct clr_batch_head *head =
            &g_array_index(rewriting->heads, struct clr_batch_head, i);

        if (unit == rewriting->whole || clr_outline_defines(outline, head->name) ||
            !clr_source_unit_of_kernel(rewriting->whole, head->name))
            g_array_append_vals(heads, head, 1);
    }
    return clr_batch_source(outline, (void *)heads->data, heads->len, rewriting->shape);
}

/* Every unit is rewritten, since any of them may ask for a work-item's place. */
static struct clr_program *rewrite_unit(const struct rewriting *rewriting,
                                        const struct clr_program *original)
{
    bool is_linked = original->form == CLR_FORM_LINKED;
    struct clr_program *program = clr_program_variant(
        original, is_linked ? g_strdup("") : rewritten_text(rewriting, original));

    program->form = original->form;
    program->step = original->step;
    program->header_names = g_strdupv(original->header_names);
    if (original->inputs)
        program->inputs = g_ptr_array_new_with_free_func(clr_unref);
    for (guint i = 0; original->inputs && i < original->inputs->len; i++) {
        struct clr_program *input = original->inputs->pdata[i];

        g_ptr_array_add(program->inputs,
                        is_linked ? rewrite_unit(rewriting, input) : clr_ref(input));
    }
    return program;
}

struct clr_program *clr_rewritten_program(const struct clr_program *original, const GArray *heads,
                                          struct clr_batch_shape shape)
{
    struct rewriting rewriting = {.whole = original, .heads = heads, .shape = shape};
    g_autofree char *text = NULL;

    if (original->form == CLR_FORM_LINKED) {
        rewriting.shape.features |= CLR_BATCH_LINKED;
        return rewrite_unit(&rewriting, original);
    }
    text = rewritten_text(&rewriting, original);
    return clr_program_variant(original, g_strconcat(clr_check_source, text, NULL));
}

struct clr_kernel *clr_rewritten_kernel(struct clr_program *program,
                                        const struct clr_batch_head *head)
{
    static const struct clr_param unnamed = {.name = "", .type = ""};
    g_autoptr(GArray) params = g_array_new(false, false, sizeof(struct clr_param));
    g_autofree char *name = g_strconcat(CLR_BATCH_PREFIX, head->name, NULL);

    g_array_append_vals(params, head->params.items, (guint)head->params.count);
    for (size_t i = 0; i < head->params.count; i++)
        if (clr_param_is_buffer(&head->params.items[i]))
            g_array_append_vals(params, &unnamed, 1);
    if (clr_batch_head_takes_list(head))
        g_array_append_vals(params, ((struct clr_param[]){unnamed, unnamed}), 2);
    return clr_kernel_new(0, program, name, (struct clr_params){params->len, (void *)params->data});
}

struct clr_kernel *clr_check_kernel_new(struct clr_program *program)
{
    struct clr_program *own =
        program ? NULL
                : clr_program_variant(&(struct clr_program){.options = (char[]){""}},
                                      g_strdup(clr_check_source));
    struct clr_param params[CLR_CHECK_PARAMETERS];
    struct clr_kernel *kernel;

    for (size_t i = 0; i < CLR_CHECK_PARAMETERS; i++)
        params[i] = (struct clr_param){.name = "", .type = ""};
    kernel = clr_kernel_new(0, program ? program : own, CLR_CHECK_KERNEL,
                            (struct clr_params){CLR_CHECK_PARAMETERS, params});
    clr_unref(own);
    return kernel;
}
