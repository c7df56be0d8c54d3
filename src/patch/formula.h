/* A formula is the text after `expr:` or --where: numbers, operators and mathematical functions.
 * Each other name is an input. */
#ifndef CLR_PATCH_FORMULA_H
#define CLR_PATCH_FORMULA_H

#include "base/error.h"
#include "clc/types.h"

enum { CLR_MAX_INPUTS = 64 };

struct clr_formula;

/* Names look like `n`, `blur.p.w[2]` or `local-size:blur.x`, or are among `spellings`. */
struct clr_formula *clr_formula_new(const char *text, const GPtrArray *spellings,
                                    struct clr_error *err);
/* `variables` has each variable's value by its name. One with expr: is read in place of the name.
 */
struct clr_formula *clr_formula_with_variables(const char *text, const GPtrArray *spellings,
                                               GHashTable *variables, struct clr_error *err);
void clr_formula_free(struct clr_formula *formula);

/* The length of the longest of the spellings that stands here as a whole name, or 0. */
size_t clr_spelled_length(const char *at, const GPtrArray *spellings);

/* Lists the distinct names. A NULL formula has none. */
const GPtrArray *clr_formula_inputs(const struct clr_formula *formula);

/* `inputs` has a number for each name. Unless the result `may_round`, as one for a float does, it
 * is an error if an integer has lost digits on the way. */
int clr_formula_evaluate(const struct clr_formula *formula, const struct clr_number *inputs,
                         bool may_round, struct clr_number *result, struct clr_error *err);

#endif
