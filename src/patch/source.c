#include "patch/source.h"

#include "graph/resolver.h"
#include "graph/types.h"
#include "patch/lexer.h"

#include <CL/cl.h>

static const char *text_of(const struct clr_program *program)
{
    return program->form != CLR_FORM_SOURCE ? "" : g_bytes_get_data(program->code, NULL);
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

static bool tokens_mention(struct clr_tokens tokens, const char *part)
{
    for (size_t i = 0; i < tokens.count; i++)
        if (clr_token_is_word(&tokens.items[i]) &&
            memmem(tokens.items[i].text, tokens.items[i].length, part, strlen(part)))
            return true;
    return false;
}

bool clr_source_mentions(const struct clr_program *program, const char *const *parts)
{
    struct clr_lexed lexed = clr_lex(text_of(program));
    bool found = false;

    for (; *parts && !found; parts++)
        found = tokens_mention(lexed.code, *parts) || tokens_mention(lexed.directives, *parts) ||
                strstr(program->options, *parts);
    clr_lexed_clear(&lexed);
    return found;
}

/* Whether the options ask for OpenCL C 2.0 or later, which allows program-scope variables. */
static bool is_modern(const struct clr_program *program)
{
    return g_regex_match_simple("-cl-std=CL(2|3|C\\+\\+)", program->options, G_REGEX_CASELESS, 0);
}

bool clr_source_may_hide_state(const struct clr_program *program)
{
    bool hidden = program->form == CLR_FORM_SPIRV ||
                  (is_modern(program) &&
                   (program->form == CLR_FORM_BINARY ||
                    clr_source_mentions(program, (const char *const[]){"include", NULL})));

    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++)
        hidden |= clr_source_may_hide_state(program->inputs->pdata[i]);
    return hidden && !program->state;
}

/* What one declaration shows, outside its brackets. */
struct declaration {
    bool global, immutable, initialised;
    bool spelled_out; /* it starts with a type, not with a macro that may mean __constant */
    const struct clr_token *end; /* its ; or the } of a function */
};

static struct declaration read_declaration(const struct clr_token *token)
{
    static const char *const global[] = {"global", "__global", NULL};
    static const char *const immutable[] = {"constant", "__constant", "typedef", "sampler_t", NULL};
    static const char *const specifiers[] = {"static", "volatile", "struct", "unsigned", NULL};
    const struct clr_token *first = token;
    struct declaration declaration = {0};
    g_autofree char *type = NULL;

    while (clr_token_is_any(first, specifiers))
        first++;
    type = g_strndup(first->text, first->length);
    declaration.spelled_out = clr_type_parse(type).scalar || g_str_has_prefix(type, "atomic_");

    for (; token->length && !clr_token_is(token, ";"); token++) {
        bool is_body = clr_token_is(token, "{") && clr_token_is(token - 1, ")") &&
                       !declaration.initialised && !declaration.immutable;

        declaration.global |= clr_token_is_any(token, global);
        declaration.immutable |= clr_token_is_any(token, immutable);
        declaration.initialised |= clr_token_is(token, "=");
        if (clr_token_is(token, "(") || clr_token_is(token, "{"))
            token = clr_closing(token);
        if (is_body || !token->length)
            break;
    }
    declaration.end = token;
    return declaration;
}

static bool is_variable(const struct declaration *declaration, bool global_by_default)
{
    static const char *const tags[] = {"struct", "union", "enum", NULL};
    const struct clr_token *last = declaration->end - 1;

    if (!clr_token_is(declaration->end, ";") || declaration->immutable ||
        !(declaration->global || declaration->spelled_out || global_by_default))
        return false;
    return declaration->initialised || clr_token_is(last, "]") ||
           (clr_token_is_word(last) && !clr_token_is_any(last - 1, tags));
}

static bool has_state(const struct clr_program *program)
{
    bool modern = is_modern(program);
    struct clr_lexed lexed = clr_lex(text_of(program));
    const struct clr_token *end = lexed.code.items + lexed.code.count;
    bool found = false;

    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++)
        found |= ((const struct clr_program *)program->inputs->pdata[i])->state != NULL;
    for (const struct clr_token *token = lexed.code.items; token < end && !found;) {
        struct declaration declaration = read_declaration(token);

        found = is_variable(&declaration, modern);
        for (token++; token < declaration.end && !found; token++) {
            if (clr_token_is(token, "static")) {
                struct declaration inner = read_declaration(token);

                found = is_variable(&inner, modern);
            }
        }
        token = declaration.end + 1;
    }
    clr_lexed_clear(&lexed);
    return found;
}

/* Whether a macro could use the parameter, or take the address of one of its elements. */
static bool macros_may_reach(struct clr_tokens directives, const char *options, const char *name)
{
    struct clr_lexed words = clr_lex(options);
    bool reach = strpbrk(options, "&#") || strstr(options, "-include") ||
                 clr_tokens_have(words.code, name) || clr_tokens_have(directives, name) ||
                 clr_tokens_have(directives, "&") || clr_tokens_have(directives, "include");

    for (size_t i = 0; i < directives.count; i++)
        reach |= strncmp(directives.items[i].text, "##", 2) == 0;
    clr_lexed_clear(&words);
    return reach;
}

/* A const pointer that is only ever indexed cannot have its const cast away. */
static bool is_only_indexed(const struct clr_token *brace, const char *name)
{
    const struct clr_token *end = clr_closing(brace);

    for (const struct clr_token *token = brace; token < end; token++) {
        const struct clr_token *before = token - 1;

        if (!clr_token_is(token, name))
            continue;
        while (clr_token_is(before, "("))
            before--;
        if (!clr_token_is(token + 1, "[") || clr_token_is(before, "&"))
            return false;
    }
    return end->length;
}

static bool proves_only_read(const struct clr_lexed *lexed, const struct clr_kernel *kernel,
                             const struct clr_param *param)
{
    const struct clr_token *brace = lexed->code.items;
    bool proved = false;

    /* An element that is a struct could hand out a pointer to an array inside it. A patch could
     * have taken the const away. */
    if (kernel->program->patches || !(param->qualifiers & CL_KERNEL_ARG_TYPE_CONST) ||
        !clr_type_parse(param->type).scalar || clr_tokens_have(lexed->directives, kernel->name) ||
        macros_may_reach(lexed->directives, kernel->program->options, param->name))
        return false;
    while (clr_find_definition(brace, kernel->name, &brace)) {
        proved = is_only_indexed(brace, param->name);
        if (!proved)
            break;
    }
    return proved;
}

static void annotate_kernel(struct clr_kernel *kernel)
{
    struct clr_lexed lexed = clr_lex(text_of(kernel->program));

    kernel->only_read = g_new0(bool, kernel->count + 1);
    for (size_t i = 0; i < kernel->count; i++)
        kernel->only_read[i] = proves_only_read(&lexed, kernel, &kernel->params[i]);
    clr_lexed_clear(&lexed);
}

void clr_source_annotate(const struct clr_op *op)
{
    if (op->kind == CLR_OP_LAUNCH && !op->launch.kernel->only_read)
        annotate_kernel(op->launch.kernel);
    if (op->kind == CLR_OP_BUILD && !op->program->state && has_state(op->program)) {
        op->program->state = clr_buffer_new(0, 1, 0);
        op->program->state->is_program_state = true;
    }
}
