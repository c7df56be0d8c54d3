#include "infer/law.h"

#include "clc/types.h"
#include "patch/arithmetic.h"

#include <float.h>
#include <math.h>

enum { HALF_BITS = 11, HALF_MIN_EXPONENT = -13 };

/* A loose law allows the host this much error in each operand: 64 times that of a double. */
static const double looseness = 0x1p-47;

static double half_spacing(double value)
{
    return ldexp(1, MAX(value != 0 ? ilogb(value) + 1 : INT_MIN, HALF_MIN_EXPONENT) - HALF_BITS);
}

double clr_rounding_apply(struct clr_rounding rounding, double value)
{
    if (!isfinite(value))
        return value;
    switch (rounding.kind) {
    case CLR_TO_FLOAT:
        return (float)value;
    case CLR_TO_HALF:
        return rint(value / half_spacing(value)) * half_spacing(value);
    case CLR_TO_DECIMALS:
        return clr_round_to_decimals(value, rounding.digits);
    case CLR_TO_DIGITS:
        return clr_round_to_digits(value, rounding.digits);
    case CLR_BY_TRUNC:
        return trunc(value);
    case CLR_BY_FLOOR:
        return floor(value);
    case CLR_BY_CEIL:
        return ceil(value);
    case CLR_BY_ROUND:
        return round(value);
    case CLR_BY_RINT:
        return rint(value);
    default:
        return value;
    }
}

/* The distance to the next value that the rounding gives. `side` is 1 or -1. */
static long double spacing(struct clr_rounding rounding, double value, int side)
{
    double beside = nextafter(value, side * HUGE_VAL);

    switch (rounding.kind) {
    case CLR_TO_DOUBLE:
        return fabs(beside - value);
    case CLR_TO_FLOAT:
        return fabs(nextafterf((float)value, (float)side * INFINITY) - value);
    case CLR_TO_HALF:
        return half_spacing(beside);
    case CLR_TO_DECIMALS:
        return powl(10, -rounding.digits);
    case CLR_TO_DIGITS:
        beside = value + side * fabs(value) * 1e-14;
        return value != 0 ? powl(10, floor(log10(fabs(beside))) + 1 - rounding.digits) : DBL_MIN;
    default:
        return 1;
    }
}

struct clr_real_range clr_rounding_range(struct clr_rounding rounding, double rounded)
{
    bool truncates = rounding.kind == CLR_BY_TRUNC;
    long double value = rounded;

    if (truncates && rounded == 0)
        return (struct clr_real_range){-1, 1};
    if (rounding.kind == CLR_BY_FLOOR || (truncates && rounded > 0))
        return (struct clr_real_range){value, value + 1};
    if (rounding.kind == CLR_BY_CEIL || truncates)
        return (struct clr_real_range){value - 1, value};
    return (struct clr_real_range){value - spacing(rounding, rounded, -1) / 2,
                                   value + spacing(rounding, rounded, 1) / 2};
}

void clr_law_add(struct clr_law *law, enum clr_law_step step, double number)
{
    if (law->count < CLR_LAW_STEPS) {
        law->steps[law->count] = (unsigned char)step;
        law->numbers[law->count] = number;
    }
    law->count++;
}

static bool takes_two(enum clr_law_step step)
{
    return step >= CLR_LAW_ADD && step <= CLR_LAW_DIVIDE;
}

/* `right` is the exponent of a power. */
static inline double operate(enum clr_law_step step, double left, double right)
{
    switch (step) {
    case CLR_LAW_ADD:
        return left + right;
    case CLR_LAW_SUBTRACT:
        return left - right;
    case CLR_LAW_MULTIPLY:
        return left * right;
    case CLR_LAW_DIVIDE:
        return left / right;
    case CLR_LAW_POWER:
        return pow(left, right);
    case CLR_LAW_SQRT:
        return sqrt(left);
    case CLR_LAW_EXP:
        return exp(left);
    case CLR_LAW_LOG:
        return log(left);
    default:
        return (float)left;
    }
}

static double operand_of(const struct clr_law *law, size_t i, const struct clr_law_inputs *inputs)
{
    return law->steps[i] == CLR_LAW_INPUT ? inputs->at[(size_t)law->numbers[i]] : law->numbers[i];
}

double clr_law_value(const struct clr_law *law, const struct clr_law_inputs *inputs)
{
    double stack[CLR_LAW_STEPS + 1];
    size_t top = 0;

    stack[0] = NAN;
    for (size_t i = 0; i < law->count && law->count <= CLR_LAW_STEPS; i++) {
        enum clr_law_step step = law->steps[i];

        if (step <= CLR_LAW_INPUT) {
            stack[++top] = operand_of(law, i, inputs);
        } else if (takes_two(step) && top) {
            stack[top - 1] = operate(step, stack[top - 1], stack[top]);
            top--;
        } else {
            stack[top] = operate(step, stack[top], law->numbers[i]);
        }
    }
    return clr_rounding_apply(law->last, stack[top]);
}

struct operand {
    double value;
    double error;          /* how far a loose law's host may be from it */
    long double unrounded; /* the result of its last operation, with more bits */
};

static struct operand combine(enum clr_law_step step, struct operand left, struct operand right)
{
    struct operand result = {.value = operate(step, left.value, right.value)};
    long double wide = left.value;

    result.error = fabs(operate(step, left.value + left.error, right.value) - result.value) +
                   fabs(operate(step, left.value, right.value + right.error) - result.value) +
                   fabs(result.value) * looseness;
    if (step == CLR_LAW_FLOAT)
        return (struct operand){.value = result.value, .unrounded = left.unrounded};
    if (step == CLR_LAW_ADD || step == CLR_LAW_SUBTRACT)
        result.unrounded = step == CLR_LAW_ADD ? wide + right.value : wide - right.value;
    else if (step == CLR_LAW_MULTIPLY || step == CLR_LAW_DIVIDE)
        result.unrounded = step == CLR_LAW_MULTIPLY ? wide * right.value : wide / right.value;
    else
        result.unrounded = step == CLR_LAW_SQRT ? sqrtl(wide) : result.value;
    return result;
}

static struct operand follow(const struct clr_law *law, const struct clr_law_inputs *inputs)
{
    struct operand stack[CLR_LAW_STEPS + 1];
    size_t top = 0;

    stack[0] = (struct operand){.value = NAN};
    for (size_t i = 0; i < MIN(law->count, CLR_LAW_STEPS); i++) {
        enum clr_law_step step = law->steps[i];
        double number = operand_of(law, i, inputs);

        if (step <= CLR_LAW_INPUT) {
            stack[++top] = (struct operand){
                .value = number, .error = fabs(number) * looseness, .unrounded = number};
        } else if (takes_two(step) && top) {
            stack[top - 1] = combine(step, stack[top - 1], stack[top]);
            top--;
        } else {
            stack[top] = combine(step, stack[top], (struct operand){.value = number});
        }
    }
    return stack[top];
}

struct clr_law_margin clr_law_margin(const struct clr_law *law, const struct clr_law_inputs *inputs)
{
    struct operand result = follow(law, inputs);
    struct clr_real_range range =
        clr_rounding_range(law->last, clr_rounding_apply(law->last, result.value));
    double lean = (double)(2 * (result.unrounded - range.low) / (range.high - range.low) - 1);

    return (struct clr_law_margin){
        .lean = isfinite(lean) ? CLAMP(lean, -1, 1) : 0,
        .is_close = law->is_loose && clr_rounding_apply(law->last, result.value - result.error) !=
                                         clr_rounding_apply(law->last, result.value + result.error),
    };
}

unsigned clr_law_inputs_used(const struct clr_law *law)
{
    unsigned used = 0;

    for (size_t i = 0; i < MIN(law->count, CLR_LAW_STEPS); i++)
        if (law->steps[i] == CLR_LAW_INPUT)
            used |= 1U << (unsigned)law->numbers[i];
    return used;
}

enum tightness { SUM, PRODUCT, SIGN, POWER, WORD };

struct phrase {
    char *text;
    enum tightness tightness;
};

/* A negative integer gets a point, or its product with 0 would lose the sign. */
static struct phrase phrase_of_number(double number)
{
    char text[CLR_NUMBER_TEXT];

    clr_number_text((struct clr_number){.is_real = true, .real = number}, text);
    return (struct phrase){g_strconcat(text, number < 0 && !strpbrk(text, ".e") ? ".0" : "", NULL),
                           number < 0 ? SIGN : WORD};
}

static char *operand_text(struct phrase phrase, enum tightness least)
{
    g_autofree char *text = phrase.text;

    return g_strdup_printf(phrase.tightness < least ? "(%s)" : "%s", text);
}

static struct phrase join(enum clr_law_step step, struct phrase left, struct phrase right)
{
    static const char *const signs[] = {"+", "-", "*", "/", "**"};
    enum tightness tightness =
        step == CLR_LAW_POWER ? POWER : (step <= CLR_LAW_SUBTRACT ? SUM : PRODUCT);
    g_autofree char *first = operand_text(left, tightness == POWER ? WORD : tightness);
    g_autofree char *second =
        operand_text(right, right.tightness == SIGN ? WORD : (enum tightness)(tightness + 1));

    return (struct phrase){g_strconcat(first, signs[step - CLR_LAW_ADD], second, NULL), tightness};
}

static struct phrase call(const char *function, struct phrase argument)
{
    g_autofree char *text = argument.text;

    return (struct phrase){g_strdup_printf("%s(%s)", function, text), WORD};
}

static char *rounded_text(struct phrase phrase, struct clr_rounding rounding)
{
    static const char *const functions[] = {
        [CLR_TO_FLOAT] = "float", [CLR_TO_DECIMALS] = "round", [CLR_TO_DIGITS] = "digits",
        [CLR_BY_TRUNC] = "trunc", [CLR_BY_FLOOR] = "floor",    [CLR_BY_CEIL] = "ceil",
        [CLR_BY_ROUND] = "round", [CLR_BY_RINT] = "rint"};
    g_autofree char *text = NULL;

    if (!functions[rounding.kind])
        return phrase.text;
    if (rounding.kind != CLR_TO_DECIMALS && rounding.kind != CLR_TO_DIGITS)
        return call(functions[rounding.kind], phrase).text;
    text = phrase.text;
    return g_strdup_printf("%s(%s,%d)", functions[rounding.kind], text, rounding.digits);
}

char *clr_law_text(const struct clr_law *law, const char *const names[CLR_LAW_INPUTS],
                   enum clr_rounding_kind stored)
{
    static const char *const functions[] = {"sqrt", "exp", "log", "float"};
    struct phrase stack[CLR_LAW_STEPS + 1] = {0};
    size_t count = law->count;
    size_t top = 0;

    if (law->last.kind == CLR_TO_FLOAT && law->steps[count - 1] == CLR_LAW_FLOAT)
        count--;
    for (size_t i = 0; i < count; i++) {
        enum clr_law_step step = law->steps[i];

        if (step == CLR_LAW_NUMBER) {
            stack[++top] = phrase_of_number(law->numbers[i]);
        } else if (step == CLR_LAW_INPUT) {
            stack[++top] = (struct phrase){g_strdup(names[(size_t)law->numbers[i]]), WORD};
        } else if (takes_two(step) && top) {
            stack[top - 1] = join(step, stack[top - 1], stack[top]);
            top--;
        } else if (step == CLR_LAW_POWER) {
            stack[top] = join(step, stack[top], phrase_of_number(law->numbers[i]));
        } else if (step > CLR_LAW_POWER) {
            stack[top] = call(functions[step - CLR_LAW_SQRT], stack[top]);
        }
    }
    return law->last.kind == stored ? stack[top].text : rounded_text(stack[top], law->last);
}

bool clr_same_real(double one, double other)
{
    return one == other ? !signbit(one) == !signbit(other) : isnan(one) && isnan(other);
}

double clr_plainest_between(double low, double high)
{
    double middle = low / 2 + high / 2;

    if (low <= 0 && high >= 0)
        return 0;
    for (int digits = 1; digits < DBL_DECIMAL_DIG; digits++) {
        double number = clr_round_to_digits(middle, digits);

        if (number >= low && number <= high)
            return number;
    }
    return middle;
}

int clr_digits_of(double number)
{
    int digits = 1;

    while (digits < DBL_DECIMAL_DIG && clr_round_to_digits(number, digits) != number)
        digits++;
    return digits;
}
