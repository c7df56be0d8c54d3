#include "graph/source/source.h"

#include "clc/outline.h"
#include "graph/source/read_only.h"
#include "graph/source/variables.h"

static const char *text_of(const struct clr_program *program)
{
    return program->form != CLR_FORM_SOURCE ? "" : g_bytes_get_data(program->code, NULL);
}

char *clr_program_file_key(const char *includer, const char *spelling)
{
    return g_strconcat(spelling, "\n", includer, NULL);
}

const struct clr_included *clr_program_file(void *files, const char *includer, const char *spelling)
{
    g_autofree char *key = clr_program_file_key(includer, spelling);

    return files ? g_hash_table_lookup(files, key) : NULL;
}

char *clr_source_text(const struct clr_program *program)
{
    char *text = NULL;

    if (program->files && program->code == program->given)
        text = clr_expand_includes(text_of(program), program->options,
                                   (struct clr_includer){clr_program_file, program->files});
    return text ? text : g_strdup(text_of(program));
}

static const struct clr_program *find_unit(const struct clr_program *program, const char *word,
                                           bool is_kernel)
{
    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++) {
        const struct clr_program *unit = find_unit(program->inputs->pdata[i], word, is_kernel);
        g_autofree char *text = unit ? clr_source_text(unit) : g_strdup("");
        struct clr_lexed lexed = clr_lex(text);
        const struct clr_token *brace;
        bool found = is_kernel ? clr_find_definition(lexed.code.items, word, &brace) != NULL
                               : clr_tokens_have(lexed.code, word);

        clr_lexed_clear(&lexed);
        if (found)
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

static bool tokens_match(struct clr_tokens tokens, const GRegex *pattern)
{
    for (size_t i = 0; i < tokens.count; i++)
        if (clr_token_is_word(&tokens.items[i]) &&
            g_regex_match_full(pattern, tokens.items[i].text, (gssize)tokens.items[i].length, 0, 0,
                               NULL, NULL))
            return true;
    return false;
}

bool clr_source_mentions(const struct clr_program *program, const char *const *parts)
{
    g_autofree char *words = g_strjoinv("|", (char **)parts);
    g_autoptr(GRegex) pattern = g_regex_new(words, G_REGEX_RAW, 0, NULL);
    struct clr_lexed lexed = clr_lex(text_of(program));
    bool found = tokens_match(lexed.code, pattern) || tokens_match(lexed.directives, pattern) ||
                 g_regex_match(pattern, program->options, 0, NULL);

    clr_lexed_clear(&lexed);
    return found;
}

static bool reach_matches(GHashTable *reach, const GRegex *pattern)
{
    GHashTableIter tokens;
    void *token;

    g_hash_table_iter_init(&tokens, reach);
    while (g_hash_table_iter_next(&tokens, &token, NULL))
        if (tokens_match((struct clr_tokens){token, 1}, pattern))
            return true;
    return false;
}

bool clr_kernel_may_use(const struct clr_kernel *kernel, const char *words)
{
    struct clr_outline *outline =
        clr_outline_new(text_of(kernel->program), kernel->program->options);
    g_autoptr(GHashTable) reach = clr_outline_reach_calls(outline, kernel->name);
    g_autoptr(GRegex) pattern = g_regex_new(words, G_REGEX_RAW, 0, NULL);
    bool found = reach ? reach_matches(reach, pattern)
                       : tokens_match(outline->lexed.code, pattern) ||
                             tokens_match(outline->lexed.directives, pattern) ||
                             tokens_match(outline->options.directives, pattern);

    clr_outline_free(outline);
    return found;
}

void clr_program_give_state(struct clr_program *program)
{
    if (program->state)
        return;
    program->state = clr_buffer_new(0, 1, 0);
    program->state->is_program_state = true;
}

static void annotate_kernel(struct clr_kernel *kernel)
{
    const struct clr_program *unit = clr_source_unit_of_kernel(kernel->program, kernel->name);

    kernel->only_read = g_new0(bool, kernel->count + 1);
    if (unit)
        clr_prove_read_only(unit, kernel, kernel->only_read);
}

void clr_source_annotate(const struct clr_op *op)
{
    if (op->kind == CLR_OP_LAUNCH && !op->launch.kernel->only_read)
        annotate_kernel(op->launch.kernel);
    if (op->kind == CLR_OP_BUILD && clr_program_variables(op->program) == CLR_HAS_VARIABLES)
        clr_program_give_state(op->program);
}
