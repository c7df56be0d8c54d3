/* Just enough of OpenCL C to find a kernel's head and the words in a source. */
#ifndef CLR_CLC_LEXER_H
#define CLR_CLC_LEXER_H

#include <glib.h>
#include <stdbool.h>

/* A word, a quoted literal or one other character. Comments and white space give none. */
struct clr_token {
    const char *text;
    size_t length;
    unsigned depth; /* of the braces around it; each branch of an #if starts at the same */
    bool starts_line;
    unsigned directives; /* how many have started, up to this token */
};

struct clr_tokens {
    const struct clr_token *items; /* with an empty token before the first and after the last */
    size_t count;
};

struct clr_lexed {
    struct clr_tokens code;
    struct clr_tokens directives; /* from the lines that start with # */
};

/* The tokens point into `source`. */
struct clr_lexed clr_lex(const char *source);
void clr_lexed_clear(struct clr_lexed *lexed);

char *clr_token_copy(const struct clr_token *token);
bool clr_token_is_any(const struct clr_token *token, const char *const *texts); /* up to NULL */
bool clr_token_is(const struct clr_token *token, const char *text);
bool clr_token_is_word(const struct clr_token *token);
bool clr_tokens_have(struct clr_tokens tokens, const char *text);

/* Whether the preprocessor may put other tokens between these two, which come in this order. In a
 * macro, that is so if the second belongs to the next directive. */
bool clr_directive_between(const struct clr_token *first, const struct clr_token *last);

/* The bracket that closes this one, or the empty token after the last. */
const struct clr_token *clr_closing(const struct clr_token *opening);

/* The next `NAME(...) {` from `from` on: returns the name and sets *brace, or returns NULL. */
const struct clr_token *clr_find_definition(const struct clr_token *from, const char *name,
                                            const struct clr_token **brace);

#endif
