/* Drops included files, functions and comments from the sources. */
#include "clc/inlined_files.h"
#include "clc/reach.h"
#include "clc/rewrite.h"
#include "clc/splice.h"
#include "tools/reduce/reducer.h"

/* One program, whose text does not change while files or functions are picked from it. */
struct pruning {
    struct clr_program *program;
    const char *source;
    const char *filler; /* This stands in for a file that is gone. It is NULL for functions. */
    GPtrArray *gone;
};

static char *without_blank_lines(const char *text)
{
    g_autoptr(GRegex) blanks = g_regex_new("([^\\\\\\s])\\s*\\n\\s*\\n", G_REGEX_RAW, 0, NULL);

    return g_strchug(g_regex_replace(blanks, text, -1, 0, "\\1\n\n", 0, NULL));
}

/* Frees the text. */
static bool try_text(struct clr_reducer *reducer, struct clr_program *program, char *text)
{
    GBytes *old = program->code;
    char *tidy = without_blank_lines(text);
    bool holds;

    g_free(text);
    program->code = g_bytes_new_take(tidy, strlen(tidy));
    holds = *tidy && !g_bytes_equal(old, program->code) && clr_reducer_try_edit(reducer);
    g_bytes_unref(holds ? old : program->code);
    program->code = holds ? program->code : old;
    return holds;
}

static char *without_functions(const char *source, const GPtrArray *functions)
{
    g_autoptr(GArray) splices = clr_splices_new();

    for (guint i = 0; i < functions->len; i++) {
        const struct clr_source_function *function = functions->pdata[i];

        clr_splice_out(splices, function->first, function->end + 1);
    }
    return clr_splices_apply(splices, source);
}

static bool drop(struct clr_reducer *reducer, void *context, void **items, size_t count)
{
    struct pruning *pruning = context;
    guint before = pruning->gone->len;

    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(pruning->gone, items[i]);
    if (try_text(reducer, pruning->program,
                 pruning->filler
                     ? clr_source_without_files(pruning->source, pruning->gone, pruning->filler)
                     : without_functions(pruning->source, pruning->gone)))
        return true;
    g_ptr_array_set_size(pruning->gone, (gint)before);
    return false;
}

static void prune_functions(struct clr_reducer *reducer, struct clr_program *program,
                            GHashTable *kernels)
{
    g_autoptr(clr_outline) outline =
        clr_outline_of(g_bytes_get_data(program->code, NULL), program->options);
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(kernels, NULL);
    g_autoptr(GPtrArray) unused = clr_unused_functions(outline, names);
    g_autoptr(GPtrArray) gone = g_ptr_array_new();

    clr_reduce_items(reducer, unused, drop,
                     &(struct pruning){.program = program, .source = outline->text, .gone = gone});
}

/* Unless the result check shows bounds, a file that is compiled must stay: its macros may be what
 * keeps a kernel in bounds. If the program builds with an #error in its place, it was not compiled.
 */
static void prune_files(struct clr_reducer *reducer, struct clr_program *program)
{
    g_autofree char *source = g_strdup(g_bytes_get_data(program->code, NULL));
    g_autoptr(GPtrArray) files = clr_inlined_files(source);
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    g_autoptr(GPtrArray) gone = g_ptr_array_new();
    struct pruning pruning = {.program = program, .source = source, .filler = "", .gone = gone};

    if (!reducer->check.is_in_bounds && reducer->failure.first.status != CLR_VERDICT_BUILD_FAILED)
        pruning.filler = "#error a file is left out here\n";
    g_ptr_array_extend(left, files, NULL, NULL);
    clr_reduce_items(reducer, left, drop, &pruning);
}

/* Tries without each program that a compile is given as a header. */
static void prune_headers(struct clr_reducer *reducer, struct clr_program *program)
{
    for (guint i = program->header_names ? program->inputs->len : 0; i > 0; i--) {
        char **names = program->header_names + i - 1;
        char *name = *names;
        size_t later = (program->inputs->len - i + 1) * sizeof *names;
        struct clr_program *header = g_ptr_array_steal_index(program->inputs, i - 1);

        memmove(names, names + 1, later);
        if (clr_reducer_try_edit(reducer)) {
            g_free(name);
            clr_unref(header);
            continue;
        }
        memmove(names + 1, names, later);
        *names = name;
        g_ptr_array_insert(program->inputs, (gint)i - 1, header);
    }
}

void clr_prune_sources(struct clr_reducer *reducer)
{
    g_autoptr(GHashTable) kernels = clr_editable_kernels(&reducer->editable);
    g_autoptr(GPtrArray) with_headers = clr_editable_sources(&reducer->editable);
    g_autoptr(GPtrArray) programs = NULL;

    for (guint i = 0; i < with_headers->len; i++)
        prune_headers(reducer, with_headers->pdata[i]);
    programs = clr_editable_sources(&reducer->editable);
    for (guint i = 0; i < programs->len; i++) {
        struct clr_program *program = programs->pdata[i];

        prune_files(reducer, program);
        prune_functions(reducer, program, kernels);
        try_text(reducer, program, clr_without_comments(g_bytes_get_data(program->code, NULL)));
    }
}
