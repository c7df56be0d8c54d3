/* Changes to the text of one file or of build options. Each returns a text to free. */
#ifndef CLR_CLC_REWRITE_H
#define CLR_CLC_REWRITE_H

#include <stddef.h>

/* The number of the line at `place`, as #line directives count. */
size_t clr_line_at(const char *text, const char *place);

/* Lines keep their numbers. Returns NULL if the text does not have `old`. */
char *clr_replace_text(const char *text, const char *old, const char *new);

/* Gives each #define of `name` this text after the name, or with NULL removes it. */
char *clr_redefine(const char *text, const char *name, const char *definition);

/* `rewrite` gets each comment with its delimiters, and returns a text to free for its place. */
char *clr_rewrite_comments(const char *source, char *(*rewrite)(const char *comment));

/* It drops the #line directives too. */
char *clr_without_comments(const char *source);

char *clr_options_without_define(const char *options, const char *name);

/* Makes the options ask for OpenCL C 1.2. */
char *clr_options_as_c12(const char *options);

#endif
