/* A source as two lists of tokens: those of its code, and those of its directives. */
#ifndef CLR_CLC_TOKENS_H
#define CLR_CLC_TOKENS_H

#include <glib.h>
#include <stdbool.h>

/* A word, a quoted literal or one other character. Comments and white space give no token. */
struct clr_token {
    const char *text;
    size_t length;
    unsigned depth;      /* It counts the braces around it. All branches of an #if start equal. */
    unsigned directives; /* So many directives have started, up to this token. */
    bool starts_line;
};

/* A whole list has an empty token before its first and after its last. */
struct clr_tokens {
    const struct clr_token *items;
    size_t count;
};

struct clr_lexed {
    struct clr_tokens code, directives;
    bool may_be_misread; /* It has a digraph, a trigraph or a token that spans two lines. */
};

/* The tokens point into `source`. */
struct clr_lexed clr_lex(const char *source);
void clr_lexed_clear(struct clr_lexed *lexed);

static inline struct clr_tokens clr_tokens_between(const struct clr_token *first,
                                                   const struct clr_token *end)
{
    return (struct clr_tokens){.items = first, .count = (size_t)(end - first)};
}

/* A token to look `name` up with. It lasts until the end of the block. */
#define CLR_TOKEN(name) (&(const struct clr_token){.text = (name), .length = strlen(name)})

/* Compares the texts of two tokens. */
gboolean clr_tokens_are_equal(const void *one, const void *other);

/* A hash table whose keys are tokens, by their texts. */
GHashTable *clr_token_table_new(GDestroyNotify free_value);

char *clr_token_copy(const struct clr_token *token);
bool clr_token_is(const struct clr_token *token, const char *text);
/* The list of texts ends with NULL. */
bool clr_token_is_any(const struct clr_token *token, const char *const *texts);
bool clr_token_is_sign(const struct clr_token *token, const char *signs);
bool clr_token_is_word(const struct clr_token *token);
bool clr_token_is_number(const struct clr_token *token);
bool clr_tokens_have(struct clr_tokens tokens, const char *text);

/* Whether the preprocessor may put other tokens between these two. In a macro, that is so if the
 * second belongs to the next directive. */
static inline bool clr_directive_between(const struct clr_token *first,
                                         const struct clr_token *last)
{
    return first->directives != last->directives;
}

/* The bracket that closes this one, or the empty token after the last. */
const struct clr_token *clr_closing(const struct clr_token *opening);

#endif
