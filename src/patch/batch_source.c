#include "patch/batch_source.h"

#include "patch/lexer.h"
#include "patch/splice.h"

#include <CL/cl.h>

bool clr_param_is_buffer(const struct clr_param *param)
{
    return (param->address == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
            param->address == CL_KERNEL_ARG_ADDRESS_CONSTANT) &&
           param->access == CL_KERNEL_ARG_ACCESS_NONE;
}

/* The built-in functions only ever get literal dimensions: PoCL 7.1 fails on others. */
static void append_function(GString *text, const char *name, const char *in_depth, int outside)
{
    g_string_append_printf(text,
                           "size_t clr_%s(uint clr_d) { return clr_d == 0 ? get_%s(0) : "
                           "clr_d == 1 ? get_%s(1) : clr_d == 2 ? (size_t)(%s) : %d; }\n",
                           name, name, name, in_depth, outside);
}

static void append_prelude(GString *text, struct clr_batch_shape shape)
{
    static const char *const names[] = {"global_id", "global_size", "group_id", "num_groups"};

    g_string_append_printf(text,
                           "#define CLR_DEPTH %zu\n"
                           "#define CLR_GROUPS %zu\n"
                           "size_t clr_point(void) { return (get_global_id(2) - "
                           "get_global_offset(2)) / CLR_DEPTH; }\n",
                           shape.depth, shape.groups);
    append_function(text, "global_id", "get_global_id(2) - clr_point() * CLR_DEPTH", 0);
    append_function(text, "global_size", "CLR_DEPTH", 1);
    append_function(text, "group_id", "get_group_id(2) % CLR_GROUPS", 0);
    append_function(text, "num_groups", "CLR_GROUPS", 1);
    for (size_t i = 0; i < CLR_COUNT(names); i++)
        g_string_append_printf(text, "#undef get_%s\n#define get_%s clr_%s\n", names[i], names[i],
                               names[i]);
    g_string_append_printf(text,
                           "#undef get_work_dim\n"
                           "#define get_work_dim() %zuu\n"
                           "#define CLR_AT(d) (get_global_id(d) - get_global_offset(d))\n"
                           "#undef get_global_linear_id\n"
                           "#define get_global_linear_id() ((CLR_AT(2) * get_global_size(1) + "
                           "CLR_AT(1)) * get_global_size(0) + CLR_AT(0))\n"
                           "#line 1\n",
                           shape.dimensions);
}

static const char *address_space(const struct clr_param *param)
{
    switch (param->address) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return "__global ";
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return "__constant ";
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return "__local ";
    default:
        return "";
    }
}

/* From the driver's own argument information, so that no declaration has to be parsed. */
static char *declared_type(const struct clr_param *param)
{
    return g_strconcat(
        address_space(param), param->qualifiers & CL_KERNEL_ARG_TYPE_CONST ? "const " : "",
        param->qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE ? "volatile " : "", param->type, NULL);
}

static void append_head(GString *text, const struct clr_batch_head *head)
{
    const struct clr_kernel *kernel = head->kernel;
    g_autoptr(GString) strides = g_string_new(NULL);
    g_autoptr(GString) prologue = g_string_new(NULL);

    g_string_append_printf(text, CLR_BATCH_PREFIX "%s(", kernel->name);
    for (size_t i = 0; i < kernel->count; i++) {
        const struct clr_param *param = &kernel->params[i];
        g_autofree char *type = declared_type(param);

        g_string_append(text, i ? ", " : "");
        if (head->swept[i]) {
            g_string_append_printf(text, "__global const %s *restrict clr_%zu", param->type, i);
            g_string_append_printf(prologue, " %s %s = clr_%zu[clr_point()];", type, param->name,
                                   i);
        } else if (clr_param_is_buffer(param)) {
            g_string_append_printf(text, "%s %s", type, param->name);
            g_string_append_printf(strides, ", ulong clr_%zu", i);
            g_string_append_printf(prologue, " %s = (%s)((%schar *)%s + clr_point() * clr_%zu);",
                                   param->name, type, address_space(param), param->name, i);
        } else {
            g_string_append_printf(text, "%s %s", type, param->name);
        }
    }
    g_string_append_printf(text, "%s) {%s", strides->str, prologue->str);
}

/* Replaces every definition; the preprocessor picks the live one. */
static bool replace_heads(GArray *splices, struct clr_tokens code,
                          const struct clr_batch_head *head)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const struct clr_token *brace = code.items;
    const struct clr_token *name;
    guint before = splices->len;

    append_head(text, head);
    while ((name = clr_find_definition(brace, head->kernel->name, &brace)))
        clr_splice(splices, name->text, brace->text + 1, "%s", text->str);
    return splices->len > before;
}

char *clr_batch_source(const struct clr_program *program, const struct clr_batch_head *heads,
                       size_t count, struct clr_batch_shape shape, struct clr_error *err)
{
    const char *source = g_bytes_get_data(program->code, NULL);
    g_autoptr(GArray) splices = clr_splices_new();
    g_autoptr(GString) prelude = g_string_new(NULL);
    struct clr_lexed lexed = clr_lex(source);
    size_t found = 0;

    append_prelude(prelude, shape);
    clr_splice(splices, source, source, "%s", prelude->str);
    while (found < count && replace_heads(splices, lexed.code, &heads[found]))
        found++;
    clr_lexed_clear(&lexed);
    if (found == count)
        return clr_splices_apply(splices, source);
    clr_error_set(err, CLR_CANNOT_RUN,
                  "kernel %s is made by a macro, or a file that the trace lacks",
                  heads[found].kernel->name);
    return NULL;
}
