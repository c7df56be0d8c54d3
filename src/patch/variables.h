/* Free variables. A bare name such as D is a target that changes nothing itself, and gives its
 * value to expressions and to a program's command line. */
#ifndef CLR_PATCH_VARIABLES_H
#define CLR_PATCH_VARIABLES_H

#include "base/error.h"
#include "base/texts.h"

/* Returns the text after expr:, local:expr: or zeros:expr:, or NULL if the value has none. */
const char *clr_expression_in(const char *value);

/* Returns a set of texts, which owns them. */
GHashTable *clr_name_set_new(void);
/* Adds each word of the expression that a variable could stand for. The expression may be NULL. */
void clr_add_bare_names(GHashTable *names, const char *expression);
/* Does so for the value of each TARGET=VALUE. */
void clr_add_names_of_patches(GHashTable *names, struct clr_texts assignments);

/* Returns a table with the latest value of each variable among the TARGET=VALUE. */
GHashTable *clr_variables_of(struct clr_texts assignments);
void clr_variables_add(GHashTable *variables, const char *name, const char *value);

/* Fails for a name that means something else, or that is not among the `used` ones. */
int clr_check_variable_name(const char *name, GHashTable *used, struct clr_error *err);
/* Fails if the value is an expression that is malformed, or rests on more than other variables. */
int clr_check_variable_value(GHashTable *variables, const char *value, struct clr_error *err);
/* Checks both for each variable among the patches, where only their expressions can use it. */
int clr_check_variables(struct clr_texts assignments, struct clr_error *err);

/* Returns the variable's value as a program gets it, to free: the result of an expression, the path
 * of a file:, or else the text. */
char *clr_variable_text(GHashTable *variables, const char *name, struct clr_error *err);

#endif
