#include "clc/lexer.h"

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static size_t splice_length(const char *at)
{
    if (at[0] != '\\')
        return 0;
    if (at[1] == '\r' && at[2] == '\n')
        return 3;
    return at[1] == '\n' ? 2 : 0;
}

/* Skips a comment, a spliced line end or a blank, but no newline. Returns `at` if there is none. */
static const char *skip(const char *at)
{
    const char *end;

    if (at[0] == '/' && at[1] == '*') {
        end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (at[0] == '/' && at[1] == '/') {
        while (*at && *at != '\n')
            at += splice_length(at) ? splice_length(at) : 1;
        return at;
    }
    return at + splice_length(at) + (*at != '\n' && (g_ascii_isspace(*at) || *at == '\v'));
}

static const char *token_end(const char *start)
{
    const char *at = start + 1;

    if (*start == '"' || *start == '\'') {
        while (*at && *at != *start && *at != '\n')
            at += 1 + (*at == '\\' && at[1]);
        return at + (*at == *start);
    }
    while (is_word_character(*start) && is_word_character(*at))
        at++;
    return at;
}

static struct clr_tokens finish(GArray *tokens)
{
    static const struct clr_token empty = {"", 0};
    size_t count = tokens->len;

    g_array_prepend_val(tokens, empty);
    g_array_append_val(tokens, empty);
    return (struct clr_tokens){(struct clr_token *)(void *)g_array_free(tokens, false) + 1, count};
}

/* Branches often each open one function's body, or each close it. */
static void follow_branch(const struct clr_token *name, GArray *branches, unsigned *depth)
{
    if (g_str_has_prefix(name->text, "if"))
        g_array_append_val(branches, *depth);
    else if (branches->len && g_str_has_prefix(name->text, "el"))
        *depth = g_array_index(branches, unsigned, branches->len - 1);
    else if (branches->len && clr_token_is(name, "endif"))
        g_array_set_size(branches, branches->len - 1);
}

struct clr_lexed clr_lex(const char *source)
{
    GArray *code = g_array_new(false, false, sizeof(struct clr_token));
    GArray *directives = g_array_new(false, false, sizeof(struct clr_token));
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(unsigned));
    struct clr_token token = {.starts_line = true};
    bool in_directive = false;
    bool names_directive = false;

    for (const char *at = source; *at;) {
        const char *after = *at == '\n' ? at + 1 : skip(at);

        token.starts_line |= *at == '\n';
        if (after == at) {
            after = token_end(at);
            token.text = at;
            token.length = (size_t)(after - at);
            in_directive = token.starts_line ? *at == '#' : in_directive;
            token.directives += in_directive && token.starts_line;
            if (names_directive && !token.starts_line)
                follow_branch(&token, branches, &token.depth);
            token.depth -= !in_directive && *at == '}' && token.depth;
            g_array_append_val(in_directive ? directives : code, token);
            token.depth += !in_directive && *at == '{';
            names_directive = in_directive && token.starts_line;
            token.starts_line = false;
        }
        at = after;
    }
    return (struct clr_lexed){finish(code), finish(directives)};
}

void clr_lexed_clear(struct clr_lexed *lexed)
{
    g_free((void *)(lexed->code.items - 1));
    g_free((void *)(lexed->directives.items - 1));
}

bool clr_token_is(const struct clr_token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}

char *clr_token_copy(const struct clr_token *token)
{
    return g_strndup(token->text, token->length);
}

bool clr_token_is_any(const struct clr_token *token, const char *const *texts)
{
    while (*texts && !clr_token_is(token, *texts))
        texts++;
    return *texts;
}

bool clr_token_is_word(const struct clr_token *token)
{
    return is_word_character(*token->text);
}

bool clr_tokens_have(struct clr_tokens tokens, const char *text)
{
    for (size_t i = 0; i < tokens.count; i++)
        if (clr_token_is(&tokens.items[i], text))
            return true;
    return false;
}

bool clr_directive_between(const struct clr_token *first, const struct clr_token *last)
{
    return first->directives != last->directives;
}

const struct clr_token *clr_closing(const struct clr_token *opening)
{
    char open = *opening->text;
    char close = open == '(' ? ')' : ']';
    const struct clr_token *token = opening;

    for (size_t depth = 0; token->length; token++) {
        depth += *token->text == open;
        if (open == '{' ? *token->text == '}' && token->depth <= opening->depth
                        : *token->text == close && --depth == 0)
            break;
    }
    return token;
}

const struct clr_token *clr_find_definition(const struct clr_token *from, const char *name,
                                            const struct clr_token **brace)
{
    for (const struct clr_token *token = from; token->length; token++) {
        const struct clr_token *end;

        if (!clr_token_is(token, name) || !clr_token_is(token + 1, "("))
            continue;
        end = clr_closing(token + 1);
        if (end->length && clr_token_is(end + 1, "{")) {
            *brace = end + 1;
            return token;
        }
    }
    return NULL;
}
