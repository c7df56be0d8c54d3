/* Turns a shape into a law, in one of the ways in which a programmer may have written it. */
#ifndef CLR_INFER_SPELLING_H
#define CLR_INFER_SPELLING_H

#include "infer/shapes.h"

enum clr_host_precision {
    CLR_DOUBLES,
    CLR_FLOAT_INPUTS, /* The variables are floats, and the rest is double. */
    CLR_FLOATS,
};

struct clr_factor {
    size_t input;
    double number; /* a constant, or an input's positive exponent */
    bool is_input, divides;
};

/* The factors are taken from left to right, but those from `split` on are in brackets, unless that
 * is 0. */
struct clr_product {
    size_t count, split;
    struct clr_factor factors[CLR_LAW_INPUTS + 2];
};

struct clr_spelling {
    struct clr_product terms[CLR_MAX_TERMS];
    /* Unless its number is 0, this multiplies or divides the whole sum. */
    struct clr_factor scale;
    enum clr_host_precision precision;
    bool is_loose;
};

struct clr_product clr_plain_product(const struct clr_powers *powers, struct clr_factor constant);

/* Returns the plainest constant that multiplies by a number in the range. */
struct clr_factor clr_plainest_factor(double low, double high);

struct clr_law clr_spell(const struct clr_shape *shape, const struct clr_spelling *spelling);

#endif
