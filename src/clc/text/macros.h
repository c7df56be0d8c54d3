/* Expands the macros in the operand of an #include. Needs only libc.
 *
 * No #if is evaluated, since only the device's compiler knows what is predefined. So a macro keeps
 * each definition that may be in force, and an operand has one expansion for each choice. */
#ifndef CLR_CLC_TEXT_MACROS_H
#define CLR_CLC_TEXT_MACROS_H

#include "clc/text/directives.h"

#include <uthash.h>

enum { CLR_MAX_CHOICES = 8 };

struct clr_definition {
    size_t number; /* It is the number of its directive, or 0 for an option. */
    struct clr_definition *older;
    char text[]; /* It is what follows the name. */
};

struct clr_macro {
    struct clr_definition *definitions;
    bool picks_file; /* An #include depends on which definition is in force. */
    bool expanding;
    UT_hash_handle hh;
    char name[];
};

/* The definition taken for each macro that has several. Starts zeroed. */
struct clr_choices {
    size_t count;
    struct clr_macro *macros[CLR_MAX_CHOICES];
    struct clr_definition *definitions[CLR_MAX_CHOICES];
};

/* The macro whose name `text` starts with; it is added if it is new. A table starts as NULL. */
struct clr_macro *clr_macro_named(struct clr_macro **table, const char *text);
void clr_macros_free(struct clr_macro **table);

void clr_macro_define(struct clr_macro *macro, const char *text, size_t number);
/* Drops the definitions with this number or a higher one. */
void clr_macro_undefine(struct clr_macro *macro, size_t first);

/* Returns false if the result would be too long. */
bool clr_macros_expand(struct clr_macro *table, const char *text, struct clr_choices *choices,
                       char result[CLR_MAX_DIRECTIVE]);
/* Moves on to the next choice. Returns false after the last. */
bool clr_choices_next(struct clr_choices *choices);

#endif
