/* What a source declares at program scope, read without a preprocessor: all branches of an #if
 * count, and what a macro declares is not seen. */
#ifndef CLR_CLC_OUTLINE_H
#define CLR_CLC_OUTLINE_H

#include "clc/lexer.h"

#include <glib.h>

struct clr_variable {
    const struct clr_token *first; /* of its declaration */
    const struct clr_token *name;
    const struct clr_token *equals; /* NULL if it has no initialiser */
    const struct clr_token *end;    /* its comma or semicolon */
};

struct clr_function {
    const struct clr_token *name; /* of a macro, if one makes the head */
    const struct clr_token *brace;
};

/* A struct or union. */
struct clr_aggregate {
    const struct clr_token *keyword, *brace;
    const struct clr_token *tag; /* may be NULL */
    GPtrArray *members;          /* their names' tokens, with those of anonymous members */
    bool partial;                /* a macro may declare more */
};

struct clr_outline {
    struct clr_lexed lexed;
    GArray *variables, *functions, *aggregates;
    GHashTable *macros;   /* a set of names, with those from -D options */
    GHashTable *meanings; /* from a macro, typedef or tag to a GArray of struct clr_tokens */
    char *option_text;
    struct clr_lexed options;
    bool is_whole; /* it is C, includes nothing, and has no spelling that the lexer misreads */
};

/* The source must outlive it. */
struct clr_outline *clr_outline_new(const char *source, const char *options);
void clr_outline_free(struct clr_outline *outline);

/* The set of these tokens and of all that spell out the types and macros that they name. */
GHashTable *clr_outline_reach(const struct clr_outline *outline, struct clr_tokens tokens);

/* The same for the bodies of a function and of all that it may call. NULL if they cannot be told.
 */
GHashTable *clr_outline_reach_calls(const struct clr_outline *outline, const char *function);
bool clr_reach_has(GHashTable *reach, const char *text);

/* False for a token of a directive. */
bool clr_outline_is_code(const struct clr_outline *outline, const struct clr_token *token);
bool clr_outline_is_macro(const struct clr_outline *outline, const struct clr_token *token);
/* Whether the token names a macro that opens or closes more brackets than it does the other. */
bool clr_outline_is_unbalanced(const struct clr_outline *outline, const struct clr_token *token);

#endif
