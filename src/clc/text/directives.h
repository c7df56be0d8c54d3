/* Finds the preprocessor directives of an OpenCL C source. Needs only libc. */
#ifndef CLR_CLC_TEXT_DIRECTIVES_H
#define CLR_CLC_TEXT_DIRECTIVES_H

#include "clc/text/lexer.h"

#include <stdbool.h>

enum { CLR_MAX_DIRECTIVE = 2048 };

/* To start a search, set `end` to the source and all else to zero. */
struct clr_directive {
    const char *begin, *end; /* They span from its # to past its newline. */
    size_t lines;            /* So many lines end before `end`, as #line directives count them. */
    bool follows_code;       /* There is code between it and the previous directive. */
    char name[16];
    char operand[CLR_MAX_DIRECTIVE]; /* It is one line without comments, cut to this size. */
};

/* Moves on to the next directive. At the source's end it returns false, and `begin` is there. */
bool clr_next_directive(struct clr_directive *directive);

bool clr_directive_is(const struct clr_directive *directive, const char *name);

/* These look for #include and #include_next. */
bool clr_directive_includes(const struct clr_directive *directive);
bool clr_has_includes(const char *text);

enum clr_branching {
    CLR_NO_BRANCHING,
    CLR_OPENS_BRANCH,    /* #if, #ifdef and #ifndef */
    CLR_SWITCHES_BRANCH, /* #else, #elif and its variants */
    CLR_CLOSES_BRANCH,   /* #endif */
};

/* `name` is the word after the #. Other text may follow it. */
enum clr_branching clr_branching_of(const char *name);

#endif
