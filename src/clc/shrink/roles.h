/* Guesses what a word or a statement means from the words around it. */
#ifndef CLR_CLC_SHRINK_ROLES_H
#define CLR_CLC_SHRINK_ROLES_H

#include "clc/shrink/syntax.h"

static inline const struct clr_statement *clr_owner_of(const struct clr_syntax *syntax, size_t word)
{
    return &syntax->statements[syntax->owners[word]];
}

/* Returns the next word that is outside any bracket that this one opens. */
static inline size_t clr_word_after(const struct clr_syntax *syntax, size_t word)
{
    return MAX(word, syntax->partners[word]) + 1;
}

static inline bool clr_is_in_function(const struct clr_syntax *syntax,
                                      const struct clr_statement *statement)
{
    return statement->parent && syntax->statements[statement->top].kind == CLR_STATEMENT_FUNCTION;
}

bool clr_ends_operand(const struct clr_syntax *syntax, size_t word);

/* Assignments, commas and the parts of ?: do not count. */
bool clr_is_binary_operator(const struct clr_syntax *syntax, size_t word);

/* These are words. Each is 0 if there is none. */
struct clr_declaration {
    size_t name;   /* It is the first that the statement declares. */
    size_t equals; /* It is that of the first name. */
    bool is_pointer, is_array, is_function, has_more_names;
};

struct clr_declaration clr_declaration_in(const struct clr_syntax *syntax,
                                          const struct clr_statement *statement);

/* Returns the word before a function's parameters, or 0. */
size_t clr_function_name(const struct clr_syntax *syntax, const struct clr_statement *function);

bool clr_is_kernel(const struct clr_syntax *syntax, const struct clr_statement *function);

/* Returns the first definition of that name, or NULL. */
const struct clr_statement *clr_find_function(const struct clr_syntax *syntax, const char *name);

#endif
