/* A law is one guess at how the host computes a value: its operations, their order and their
 * precision. It gives the same bits here as its text does after `expr:`. */
#ifndef CLR_INFER_LAW_H
#define CLR_INFER_LAW_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The last input is the number of the launch, and the others are variables of the sweep. */
enum { CLR_LAW_INPUTS = 9, CLR_LAUNCH_INPUT = CLR_LAW_INPUTS - 1, CLR_LAW_STEPS = 48 };

struct clr_law_inputs {
    double at[CLR_LAW_INPUTS];
};

/* Makes the variables what a host has that reads them as floats. */
static inline void clr_round_inputs(struct clr_law_inputs *inputs)
{
    for (size_t i = 0; i < CLR_LAUNCH_INPUT; i++)
        inputs->at[i] = (float)inputs->at[i];
}

enum clr_law_step {
    CLR_LAW_NUMBER,
    CLR_LAW_INPUT,
    CLR_LAW_ADD,
    CLR_LAW_SUBTRACT,
    CLR_LAW_MULTIPLY,
    CLR_LAW_DIVIDE,
    CLR_LAW_POWER,
    CLR_LAW_SQRT,
    CLR_LAW_EXP,
    CLR_LAW_LOG,
    CLR_LAW_FLOAT,
};

enum clr_rounding_kind {
    CLR_TO_DOUBLE,
    CLR_TO_FLOAT,
    CLR_TO_HALF,
    CLR_TO_DECIMALS, /* as by %.6f */
    CLR_TO_DIGITS,   /* as by %.6g */
    CLR_BY_TRUNC,
    CLR_BY_FLOOR,
    CLR_BY_CEIL,
    CLR_BY_ROUND,
    CLR_BY_RINT,
};

struct clr_rounding {
    enum clr_rounding_kind kind;
    int digits;
};

double clr_rounding_apply(struct clr_rounding rounding, double value);

/* The real numbers that round to one value. */
struct clr_real_range {
    long double low, high;
};

struct clr_real_range clr_rounding_range(struct clr_rounding rounding, double rounded);

/* Starts as zeros. The steps are in postfix order. */
struct clr_law {
    size_t count; /* It is above CLR_LAW_STEPS if the law has outgrown its room. */
    unsigned char steps[CLR_LAW_STEPS];
    double numbers[CLR_LAW_STEPS]; /* a step's number, the index of its input, or its exponent */
    struct clr_rounding last;      /* of the result */
    /* The host's own order of operations is not known, and its last bits in double precision may
     * be others. That shows only where the result is about to round another way. */
    bool is_loose;
};

void clr_law_add(struct clr_law *law, enum clr_law_step step, double number);

double clr_law_value(const struct clr_law *law, const struct clr_law_inputs *inputs);

struct clr_law_margin {
    double lean;   /* from -1, where the result nearly rounds down instead, to 1 */
    bool is_close; /* The law is loose, and the host may round this result another way. */
};

struct clr_law_margin clr_law_margin(const struct clr_law *law,
                                     const struct clr_law_inputs *inputs);

/* Has a bit for each input that it takes. */
unsigned clr_law_inputs_used(const struct clr_law *law);

/* Returns what follows `expr:`, to free. The target rounds as `stored` says by itself. */
char *clr_law_text(const struct clr_law *law, const char *const names[CLR_LAW_INPUTS],
                   enum clr_rounding_kind stored);

/* Tells 0 from -0, and takes all NaNs as one. */
bool clr_same_real(double one, double other);

/* Returns the number in a range that a programmer would most likely have typed. */
double clr_plainest_between(double low, double high);
/* How many significant digits it takes to write the number. */
int clr_digits_of(double number);

#endif
