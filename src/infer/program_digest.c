#include "infer/program_digest.h"

#include "base/texts.h"
#include "graph/source/source.h"
#include "patch/literal.h"

#include <math.h>
#include <xxhash.h>

struct digest {
    uint64_t value;
    GArray *macros;
};

static void add(struct digest *digest, const void *bytes, size_t size)
{
    digest->value = XXH3_64bits_withSeed(bytes, size, digest->value);
}

static void add_number(struct digest *digest, uint64_t number)
{
    add(digest, &number, sizeof number);
}

/* Whether the directive before the one at `first` is #ifndef NAME or #if !defined(NAME). */
static bool follows_guard(struct clr_tokens all, const struct clr_token *first, const char *name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *rest;

    for (const struct clr_token *token = first;
         token > all.items && token[-1].directives == first[-1].directives; token--)
        if (!clr_token_is(token - 1, "(") && !clr_token_is(token - 1, ")"))
            g_string_prepend_len(text, token[-1].text, (gssize)token[-1].length);
    rest = clr_after_prefix(text->str, "#ifndef");
    return g_strcmp0(rest ? rest : clr_after_prefix(text->str, "#if!defined"), name) == 0;
}

/* Counts the source's definitions that an option keeps from taking effect. */
static guint count_defaults(const struct clr_outline *outline, const char *name)
{
    struct clr_tokens all = outline->lexed.directives;
    guint count = 0;

    for (const struct clr_token *token = all.items; token + 2 < all.items + all.count; token++) {
        if (!token->starts_line || !clr_token_is(token + 2, name))
            continue;
        if (clr_token_is(token + 1, "undef"))
            return 0;
        count += clr_token_is(token + 1, "define") && follows_guard(all, token, name);
    }
    return count;
}

/* The tokens are those after `define`, up to the end of the line. */
static bool read_macro(const struct clr_outline *outline, struct clr_tokens tokens, bool is_option,
                       struct clr_numeric_macro *macro)
{
    static const char literal[] =
        "^[ \t]+(\\()?[ \t]*([-+]?(?:0|[1-9]\\d{0,14})|"
        "[-+]?(?:\\d+\\.\\d*|\\.\\d+|\\d+(?=[eE]))(?:[eE][-+]?\\d+)?[fF]?|"
        "[-+]?0[xX][\\da-fA-F.]+[pP][-+]?\\d+[fF]?)[ \t]*(?(1)\\))$";
    static GRegex *regex;
    const struct clr_token *name = tokens.items;
    const struct clr_token *last = name + tokens.count - 1;
    const char *start = name->text + name->length;
    g_autofree char *text = g_strndup(start, (size_t)(last->text + last->length - start));
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *word = clr_token_copy(name);
    g_autofree char *number = NULL;

    if (g_once_init_enter(&regex))
        g_once_init_leave(&regex, g_regex_new(literal, G_REGEX_RAW, 0, NULL));
    if (!g_regex_match(regex, text, 0, &match) ||
        clr_outline_meanings(outline, name)->len !=
            1 + (is_option ? count_defaults(outline, word) : 0))
        return false;
    number = g_match_info_fetch(match, 2);
    macro->name = clr_intern(word);
    macro->is_integer = !strpbrk(number, ".eEpP");
    macro->is_float = g_ascii_tolower(number[strlen(number) - 1]) == 'f';
    return clr_parse_real(number, &macro->value) && isfinite(macro->value);
}

static void add_tokens(struct digest *digest, struct clr_tokens tokens)
{
    for (const struct clr_token *token = tokens.items; token < tokens.items + tokens.count;
         token++) {
        /* Two signs mean something else with a space between them. */
        add_number(digest, 2 * (uint64_t)token->directives +
                               (token > tokens.items && !clr_token_is_word(token) &&
                                token[-1].text + token[-1].length == token->text));
        add(digest, token->text, token->length);
    }
}

static void add_directives(struct digest *digest, const struct clr_outline *outline,
                           struct clr_tokens all, size_t program)
{
    for (const struct clr_token *first = all.items, *end; first->length; first = end) {
        struct clr_numeric_macro macro = {.program = program};

        for (end = first + 1; end->length && end->directives == first->directives;)
            end++;
        if (end - first > 3 && clr_token_is(first + 1, "define") &&
            read_macro(outline, clr_tokens_between(first + 2, end),
                       all.items == outline->defines.directives.items, &macro)) {
            add_tokens(digest, clr_tokens_between(first, first + 3));
            add_number(digest, macro.is_float);
            g_array_append_val(digest->macros, macro);
        } else if (!clr_token_is(first + 1, "line")) {
            add_tokens(digest, clr_tokens_between(first, end));
        }
    }
}

/* The outline has the macros, and the code has the included files. */
static void add_options(struct digest *digest, const char *options)
{
    static const char pattern[] = "(?<!\\S)-[DI]\\s*+(?:\"[^\"]*+\"|'[^']*+'|[^\\s\"']++)*+\\s*+";
    g_auto(GStrv) others = g_regex_split_simple(pattern, options, G_REGEX_RAW, 0);
    g_autofree char *rest = g_strstrip(g_strjoinv("", others));

    add(digest, rest, strlen(rest));
}

static void add_source(struct digest *digest, const struct clr_program *program)
{
    g_autoptr(clr_outline) outline = clr_program_outline(program);

    add_options(digest, program->options);
    add_directives(digest, outline, outline->defines.directives, program->number);
    add_directives(digest, outline, outline->lexed.directives, program->number);
    add_tokens(digest, outline->lexed.code);
}

/* A table has no order, so these are summed. */
static void add_constant(void *id, void *value, void *sum)
{
    *(uint64_t *)sum += XXH3_64bits_withSeed(g_bytes_get_data(value, NULL), g_bytes_get_size(value),
                                             GPOINTER_TO_SIZE(id));
}

static void add_program(struct digest *digest, const struct clr_program *program)
{
    uint64_t constants = 0;

    add_number(digest, program->form);
    if (program->form == CLR_FORM_SOURCE) {
        add_source(digest, program);
    } else {
        add_options(digest, program->options ? program->options : "");
        if (program->code)
            add(digest, g_bytes_get_data(program->code, NULL), g_bytes_get_size(program->code));
    }
    if (program->constants)
        g_hash_table_foreach(program->constants, add_constant, &constants);
    add_number(digest, constants);
    for (guint i = 0; program->inputs && i < program->inputs->len; i++)
        add_program(digest, program->inputs->pdata[i]);
}

uint64_t clr_program_digest(const struct clr_program *program, GArray *macros)
{
    struct digest digest = {.macros = macros};

    if (program)
        add_program(&digest, program);
    return digest.value;
}
