/* The operators and functions of a formula. Integers are exact, in 128 bits, whatever the types
 * that they came from. Real numbers are doubles. */
#ifndef CLR_PATCH_ARITHMETIC_H
#define CLR_PATCH_ARITHMETIC_H

#include "clc/types.h"

struct clr_operand {
    struct clr_number number;
    bool rounded; /* It is a real number that has lost digits of an integer. */
};

struct clr_operation;

/* Returns the operator or function with that many operands, one or two, or NULL. The logical
 * operators that may skip an operand are not among them. */
const struct clr_operation *clr_find_operation(const char *name, size_t count);

int clr_operate(const struct clr_operation *operation, const struct clr_operand *operands,
                struct clr_operand *result, struct clr_error *err);

/* Fails if the operand is rounded. */
int clr_need_exact(struct clr_operand operand, struct clr_error *err);

/* These give what is read back after printing with %.Nf and with %.Ng. */
double clr_round_to_decimals(double value, double decimals);
double clr_round_to_digits(double value, double digits);

static inline bool clr_is_true(struct clr_number number)
{
    return clr_number_real(number) != 0;
}

#endif
