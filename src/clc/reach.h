/* The reach of some tokens is all the text that the compiler may see through them: the tokens
 * themselves, and the definitions of the macros and types that they name, at any depth. It is a
 * list that ends with NULL, to free with g_free. */
#ifndef CLR_CLC_REACH_H
#define CLR_CLC_REACH_H

#include "clc/outline.h"

const struct clr_token **clr_reach(const struct clr_outline *outline, struct clr_tokens tokens);

/* That of a function's head and body, and of all that it may call. If its definition is not in
 * sight, it is all of the source. */
const struct clr_token **clr_function_reach(const struct clr_outline *outline,
                                            const char *function);

bool clr_reach_has(const struct clr_token **reach, const char *text);

/* Whether the source has a word that the regular expression matches, or its options match it. */
bool clr_outline_mentions(const struct clr_outline *outline, const char *pattern);

/* A token for each different word of the source and its -D options that the expression matches. */
GPtrArray *clr_outline_words(const struct clr_outline *outline, const char *pattern);

/* Whether the function, or what it calls, may have such a word. In doubt, all the source counts. */
bool clr_function_may_use(const struct clr_outline *outline, const char *function,
                          const char *pattern);

/* Whether the text shows that the function, or what it calls, calls an atomic operation. */
bool clr_function_calls_atomics(const struct clr_outline *outline, const char *function);

/* Each struct clr_source_function that the bodies of the kernels do not name, directly or through
 * other functions. The list of kernels ends with NULL. Macros are not followed, so some may be
 * needed. */
GPtrArray *clr_unused_functions(const struct clr_outline *outline, const char *const *kernels);

#endif
