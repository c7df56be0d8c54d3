/* The one reader of declarations. An outline lists what a source declares at program scope. It is
 * read without a preprocessor: all branches of an #if count, and what a macro declares is not seen.
 */
#ifndef CLR_CLC_OUTLINE_H
#define CLR_CLC_OUTLINE_H

#include "clc/tokens.h"

struct clr_variable {
    const struct clr_token *first; /* Its declaration starts here. */
    const struct clr_token *name;
    const struct clr_token *equals; /* It is NULL if there is no initialiser. */
    const struct clr_token *end;    /* It is a comma or a semicolon. */
};

/* A function's definition. If a macro makes the head, the name is the macro's. */
struct clr_source_function {
    const struct clr_token *first, *name;
    const struct clr_token *brace, *end; /* They enclose the body. `end` is empty if it is open. */
};

/* A struct or a union. */
struct clr_aggregate {
    const struct clr_token *keyword, *brace;
    const struct clr_token *tag; /* It may be NULL. */
    GPtrArray *members;          /* These are the names' tokens, also inside anonymous members. */
    bool partial;                /* A macro may declare more members. */
};

/* It never changes, so threads may share one. */
typedef struct clr_outline {
    char *text, *options; /* The tokens point into this copy of the source. */
    char *digest;         /* It is the SHA-256 of the text, in hexadecimal. */
    struct clr_lexed lexed;
    char *define_text; /* It has each -D option as a #define. */
    struct clr_lexed defines;
    GArray *variables, *functions, *aggregates;
    GHashTable *macros;   /* This is a set of tokens, with the names from -D options. */
    GHashTable *meanings; /* See clr_outline_meanings. */
    bool is_whole; /* It is C, includes nothing, and has no spelling that the lexer misreads. */
} clr_outline;

/* The last few outlines are kept, so it is cheap to ask for the same one again. */
struct clr_outline *clr_outline_of(const char *source, const char *options);
void clr_outline_unref(struct clr_outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(clr_outline, clr_outline_unref)

/* A struct clr_tokens for each definition of a macro, a typedef or a tag. It may be empty. */
const GArray *clr_outline_meanings(const struct clr_outline *outline, const struct clr_token *name);

bool clr_outline_is_macro(const struct clr_outline *outline, const struct clr_token *token);

/* It is false for a token of a directive. */
bool clr_outline_is_code(const struct clr_outline *outline, const struct clr_token *token);

/* The first token of the declaration that has this one. */
const struct clr_token *clr_declaration_start(const struct clr_token *token);

/* A struct clr_tokens for each parameter or argument after an opening bracket. */
GArray *clr_list_items(const struct clr_token *bracket);

/* Moves on to the next `NAME(...) {`, from a `function` that starts as zeros. Unlike the list of
 * functions, it has a head in each branch of an #if, and needs no balanced braces before it. */
bool clr_next_definition(const struct clr_outline *outline, const char *name,
                         struct clr_source_function *function);

#define CLR_EACH_DEFINITION(outline, name, function) \
    for (struct clr_source_function function = {0}; \
         clr_next_definition(outline, name, &(function));)

static inline bool clr_outline_defines(const struct clr_outline *outline, const char *function)
{
    return clr_next_definition(outline, function, &(struct clr_source_function){0});
}

static inline struct clr_tokens clr_function_body(const struct clr_source_function *function)
{
    return clr_tokens_between(function->brace, function->end);
}

#endif
