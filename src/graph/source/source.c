#include "graph/source/source.h"

#include "clc/declared.h"
#include "clc/parameter_use.h"
#include "clc/reach.h"
#include "clc/read_only.h"

#include <CL/cl.h>

char *clr_program_file_key(const char *includer, const char *spelling)
{
    return g_strconcat(spelling, "\n", includer, NULL);
}

const struct clr_included *clr_program_file(void *files, const char *includer, const char *spelling)
{
    g_autofree char *key = clr_program_file_key(includer, spelling);

    return files ? g_hash_table_lookup(files, key) : NULL;
}

struct clr_outline *clr_program_outline(const struct clr_program *program)
{
    g_autofree char *expanded = NULL;
    const char *code;

    if (!program || program->form != CLR_FORM_SOURCE)
        return clr_outline_of("", "");
    code = g_bytes_get_data(program->code, NULL);
    /* The files that the driver gets as headers of a compile are not in the code. */
    if (program->files && program->code == program->given)
        expanded = clr_expand_includes(code, program->options,
                                       (struct clr_includer){clr_program_file, program->files});
    return clr_outline_of(expanded ? expanded : code, program->options);
}

static const struct clr_program *find_unit(const struct clr_program *program, const char *word,
                                           bool is_kernel)
{
    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++) {
        const struct clr_program *unit = find_unit(program->inputs->pdata[i], word, is_kernel);
        g_autoptr(clr_outline) outline = clr_program_outline(unit);

        if (is_kernel ? clr_outline_defines(outline, word)
                      : clr_tokens_have(outline->lexed.code, word))
            return unit;
    }
    return program->form == CLR_FORM_SOURCE ? program : NULL;
}

const struct clr_program *clr_source_unit(const struct clr_program *program, const char *word)
{
    return find_unit(program, word, false);
}

const struct clr_program *clr_source_unit_of_kernel(const struct clr_program *program,
                                                    const char *name)
{
    return find_unit(program, name, true);
}

struct clr_outline *clr_kernel_outline(const struct clr_program *program, const char *name)
{
    return clr_program_outline(program && name ? find_unit(program, name, true) : NULL);
}

bool clr_source_mentions(const struct clr_program *program, const char *const *parts)
{
    g_autoptr(clr_outline) outline = clr_program_outline(program);
    g_autofree char *pattern = g_strjoinv("|", (char **)parts);

    return clr_outline_mentions(outline, pattern);
}

/* Calls can go back and forth between several units, so all their text counts. */
static bool may_use(const struct clr_program *program, const char *function, const char *words)
{
    g_autoptr(clr_outline) outline = clr_program_outline(program);

    if (program->form != CLR_FORM_LINKED)
        return clr_function_may_use(outline, function, words);
    for (guint i = 0; i < program->inputs->len; i++)
        if (may_use(program->inputs->pdata[i], program->inputs->len == 1 ? function : "", words))
            return true;
    return false;
}

bool clr_kernel_may_use(const struct clr_kernel *kernel, const char *words)
{
    return may_use(kernel->program, kernel->name, words);
}

static bool is_const_pointer(const struct clr_param *param)
{
    return param->address == CL_KERNEL_ARG_ADDRESS_GLOBAL && *param->name &&
           param->access == CL_KERNEL_ARG_ACCESS_NONE &&
           param->qualifiers & CL_KERNEL_ARG_TYPE_CONST;
}

/* Marks each const pointer through which the kernel cannot store. */
static void annotate_kernel(struct clr_kernel *kernel)
{
    g_autoptr(clr_outline) outline = NULL;

    kernel->only_read = g_new0(bool, kernel->count + 1);
    for (size_t i = 0; i < kernel->count; i++) {
        if (!is_const_pointer(&kernel->params[i]))
            continue;
        if (!outline)
            outline = clr_kernel_outline(kernel->program, kernel->name);
        kernel->only_read[i] = clr_is_only_read(outline, kernel->name,
                                                (struct clr_params){kernel->count, kernel->params},
                                                i, kernel->program && kernel->program->patches);
    }
}

enum clr_variables clr_program_variables(const struct clr_program *program)
{
    g_autoptr(clr_outline) outline = clr_program_outline(program);
    enum clr_variables worst = clr_outline_variables(outline);

    if (program->form == CLR_FORM_SPIRV ||
        (program->form == CLR_FORM_BINARY && clr_options_allow_variables(program->options)))
        return CLR_MAYBE_VARIABLES;
    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++) {
        enum clr_variables of_input = clr_program_variables(program->inputs->pdata[i]);

        worst = MAX(worst, of_input);
    }
    return worst;
}

bool clr_origin_may_cast(const struct clr_origin *origin)
{
    g_autoptr(clr_outline) outline = clr_kernel_outline(origin->program, origin->kernel);

    return origin->kernel && origin->argument &&
           clr_pointer_may_be_cast(outline, origin->kernel, origin->argument);
}

GArray *clr_possible_types(const struct clr_program *program, const char *name)
{
    g_autoptr(clr_outline) outline = clr_program_outline(program);

    return clr_typedef_meanings(outline, name ? name : "");
}

struct clr_type clr_guess_type(const struct clr_program *program, const char *name, size_t size)
{
    struct clr_type guess = clr_type_parse(name);
    g_autoptr(GArray) types = guess.scalar ? NULL : clr_possible_types(program, name);

    for (guint i = 0; types && i < types->len; i++) {
        struct clr_type type = g_array_index(types, struct clr_type, i);

        if (size && clr_type_size(type) != size)
            continue;
        if (guess.scalar)
            return (struct clr_type){0};
        guess = type;
    }
    return guess;
}

void clr_program_give_state(struct clr_program *program)
{
    if (program->state)
        return;
    program->state = clr_buffer_new(0, 1, 0);
    program->state->is_program_state = true;
}

/* Each warm run passes the same programs again, and reading one can take longer than the run. */
static bool is_first_sight(const struct clr_program *program)
{
    static GMutex lock; /* It guards the table, and comes before the lock of all object tables. */
    static struct clr_object_table *seen;
    bool is_first;

    g_mutex_lock(&lock);
    if (!seen)
        seen = clr_object_table_new(CLR_OBJECT_PROGRAM, sizeof(bool), NULL);
    is_first = !clr_find_entry(seen, program);
    clr_entry_of(seen, program);
    g_mutex_unlock(&lock);
    return is_first;
}

void clr_source_annotate(const struct clr_op *op)
{
    if (op->kind == CLR_OP_LAUNCH && !op->launch.kernel->only_read)
        annotate_kernel(op->launch.kernel);
    if (op->kind == CLR_OP_BUILD && is_first_sight(op->program) &&
        clr_program_variables(op->program) == CLR_HAS_VARIABLES)
        clr_program_give_state(op->program);
}
