/* Finds the smooth functions that come within a few roundings of all readings. A shape is a sum of
 * terms, with one function around it. A term is a coefficient times powers of the inputs. */
#ifndef CLR_INFER_SHAPES_H
#define CLR_INFER_SHAPES_H

#include "infer/readings.h"

enum { CLR_MAX_TERMS = 4 };

enum clr_outer_function {
    CLR_OUTER_NONE,
    CLR_OUTER_RECIPROCAL,
    CLR_OUTER_SQRT,
    CLR_OUTER_SQUARE,
    CLR_OUTER_EXP,
    CLR_OUTER_LOG,
    CLR_OUTER_FUNCTIONS,
};

/* A constant term has only zeros. */
struct clr_powers {
    double exponents[CLR_LAW_INPUTS];
};

struct clr_shape {
    struct clr_rounding rounding; /* what the host is taken to do with the result */
    enum clr_outer_function outer;
    size_t count;
    struct clr_powers terms[CLR_MAX_TERMS];
    long double coefficients[CLR_MAX_TERMS]; /* by least squares */
    /* Each column moves the coefficients so far that the sum changes by about one rounding. */
    long double spread[CLR_MAX_TERMS][CLR_MAX_TERMS];
};

/* Adds to an array the shapes with so many terms that fit, the simplest first. */
void clr_find_shapes(GArray *shapes, const struct clr_readings *readings,
                     struct clr_rounding rounding, size_t terms);

/* Returns an array with the products of powers that a term is likely to have. */
GArray *clr_likely_powers(const struct clr_readings *readings);

bool clr_powers_are_constant(const struct clr_powers *powers);
long double clr_powers_value(const struct clr_powers *powers, const struct clr_law_inputs *inputs);

/* The sums that give this value. */
struct clr_real_range clr_shape_range(const struct clr_shape *shape, double value);

/* How far a coefficient may be from the host's. */
double clr_shape_error(const struct clr_shape *shape, size_t term);

#endif
