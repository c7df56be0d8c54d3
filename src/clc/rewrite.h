/* Changes to the text of one file or of build options. Lines keep their numbers. */
#ifndef CLR_CLC_REWRITE_H
#define CLR_CLC_REWRITE_H

#include "clc/outline.h"

/* The number of the line at `place`, as #line directives count. */
size_t clr_line_at(const char *text, const char *place);

/* NULL if the text does not have `old`. */
char *clr_replace_text(const char *text, const char *old, const char *new);

/* Gives each #define of `name` this text after the name, or with NULL removes it. */
char *clr_redefine(const char *text, const char *name, const char *definition);

char *clr_options_without_define(const char *options, const char *name);

/* What an object-like macro stands for: by the options, or else by all of the source's #defines if
 * they agree. NULL otherwise. */
char *clr_macro_text(const struct clr_outline *outline, const char *name);

#endif
