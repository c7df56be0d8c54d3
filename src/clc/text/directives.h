/* Finds the preprocessor directives of an OpenCL C source. Needs only libc. */
#ifndef CLR_CLC_TEXT_DIRECTIVES_H
#define CLR_CLC_TEXT_DIRECTIVES_H

#include <stdbool.h>
#include <stddef.h>

enum { CLR_MAX_DIRECTIVE = 2048 };

struct clr_directive {
    const char *begin, *end; /* from its # to past its newline; start with `end` at the source */
    size_t lines;            /* that end before `end`, as #line directives count them */
    bool follows_code;       /* since the previous directive */
    char name[16];
    char operand[CLR_MAX_DIRECTIVE]; /* on one line, without comments; a longer one is cut */
};

/* Moves on to the next directive. At the source's end it returns false, and `begin` is there. */
bool clr_next_directive(struct clr_directive *directive);

/* The length of the word or number at `text`, which may be 0. */
size_t clr_word_length(const char *text);
/* The length of the word, the quoted literal or the one other character at `text`. */
size_t clr_token_length(const char *text);

#endif
