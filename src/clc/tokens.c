#include "clc/tokens.h"

#include "clc/text/directives.h"

struct lists {
    GArray *code, *directives;
    GArray *depths;        /* It has the depth of braces at each #if that is still open. */
    struct clr_token next; /* It has the state that the next token gets. */
    bool in_directive;
};

/* Branches often each open one function's body, or each close it. */
static void follow_branch(struct lists *lists, const char *name)
{
    enum clr_branching branching = clr_branching_of(name);
    GArray *depths = lists->depths;

    if (branching == CLR_OPENS_BRANCH)
        g_array_append_val(depths, lists->next.depth);
    else if (branching == CLR_SWITCHES_BRANCH && depths->len)
        lists->next.depth = g_array_index(depths, unsigned, depths->len - 1);
    else if (branching == CLR_CLOSES_BRANCH && depths->len)
        g_array_set_size(depths, depths->len - 1);
}

static void add_token(struct lists *lists, const char *text, size_t length)
{
    struct clr_token *token = &lists->next;
    GArray *directives = lists->directives;

    token->text = text;
    token->length = length;
    if (token->starts_line)
        lists->in_directive = *text == '#';
    if (lists->in_directive) {
        if (token->starts_line)
            token->directives++;
        else if (g_array_index(directives, struct clr_token, directives->len - 1).starts_line)
            follow_branch(lists, text);
        g_array_append_val(directives, *token);
    } else {
        if (*text == '}' && token->depth)
            token->depth--;
        g_array_append_val(lists->code, *token);
        if (*text == '{')
            token->depth++;
    }
    token->starts_line = false;
}

static struct clr_tokens finish(GArray *tokens)
{
    static const struct clr_token empty = {.text = ""};
    size_t count = tokens->len;

    g_array_prepend_val(tokens, empty);
    g_array_append_val(tokens, empty);
    return (struct clr_tokens){(struct clr_token *)(void *)g_array_free(tokens, false) + 1, count};
}

static bool is_digraph(const char *at)
{
    return (at[0] == '<' && (at[1] == '%' || at[1] == ':')) || (at[0] == '%' && at[1] == ':');
}

/* Whether a splice between these characters cuts a word, a comment's start, ## or && in two. */
static bool cuts_token(const char *before, const char *after)
{
    return (*before == '/' && (*after == '/' || *after == '*')) ||
           ((clr_word_length(before) || *before == '#' || *before == '&') &&
            (clr_word_length(after) || *after == '#' || *after == '&'));
}

/* A trigraph counts even in a comment or a literal, whose end it may move. */
static bool has_trigraph(const char *source)
{
    for (const char *at = source; (at = strstr(at, "??")); at++)
        if (at[2] && strchr("=(/<", at[2]))
            return true;
    return false;
}

struct clr_lexed clr_lex(const char *source)
{
    g_autoptr(GArray) depths = g_array_new(false, false, sizeof(unsigned));
    struct lists lists = {.code = g_array_new(false, false, sizeof(struct clr_token)),
                          .directives = g_array_new(false, false, sizeof(struct clr_token)),
                          .depths = depths,
                          .next.starts_line = true};
    bool may_be_misread = has_trigraph(source);
    struct clr_lexeme lexeme;

    for (const char *at = source; *at; at += lexeme.length) {
        lexeme = clr_lexeme_at(at);
        if (lexeme.kind == CLR_LEXEME_NEWLINE)
            lists.next.starts_line = true;
        else if (lexeme.kind == CLR_LEXEME_SPLICE && at > source)
            may_be_misread |= cuts_token(at - 1, at + lexeme.length);
        else if (lexeme.kind >= CLR_LEXEME_WORD)
            add_token(&lists, at, lexeme.length);
        may_be_misread |= is_digraph(at);
    }
    return (struct clr_lexed){.code = finish(lists.code),
                              .directives = finish(lists.directives),
                              .may_be_misread = may_be_misread};
}

void clr_lexed_clear(struct clr_lexed *lexed)
{
    g_free((void *)(lexed->code.items - 1));
    g_free((void *)(lexed->directives.items - 1));
}

static guint hash_token(const void *key)
{
    const struct clr_token *token = key;
    guint hash = 0;

    for (size_t i = 0; i < token->length; i++)
        hash = hash * 33 + (unsigned char)token->text[i];
    return hash;
}

gboolean clr_tokens_are_equal(const void *one, const void *other)
{
    const struct clr_token *a = one;
    const struct clr_token *b = other;

    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

GHashTable *clr_token_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash_token, clr_tokens_are_equal, NULL, free_value);
}

char *clr_token_copy(const struct clr_token *token)
{
    return g_strndup(token->text, token->length);
}

bool clr_token_is(const struct clr_token *token, const char *text)
{
    return *token->text == *text && clr_tokens_are_equal(token, CLR_TOKEN(text));
}

bool clr_token_is_any(const struct clr_token *token, const char *const *texts)
{
    while (*texts && !clr_token_is(token, *texts))
        texts++;
    return *texts;
}

bool clr_token_is_sign(const struct clr_token *token, const char *signs)
{
    return token->length == 1 && strchr(signs, *token->text);
}

bool clr_token_is_word(const struct clr_token *token)
{
    return clr_word_length(token->text) > 0;
}

bool clr_token_is_number(const struct clr_token *token)
{
    return g_ascii_isdigit(*token->text);
}

bool clr_tokens_have(struct clr_tokens tokens, const char *text)
{
    for (size_t i = 0; i < tokens.count; i++)
        if (clr_token_is(&tokens.items[i], text))
            return true;
    return false;
}

const struct clr_token *clr_closing(const struct clr_token *opening)
{
    const struct clr_token *token = opening;
    char open = *opening->text;
    char close = open == '(' ? ')' : ']';

    for (size_t depth = 0; token->length; token++) {
        if (*token->text == open)
            depth++;
        else if (open == '{' ? *token->text == '}' && token->depth <= opening->depth
                             : *token->text == close && --depth == 0)
            break;
    }
    return token;
}
