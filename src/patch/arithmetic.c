#include "patch/arithmetic.h"

#include <float.h>
#include <math.h>

enum { WIDE_BITS = 127 };
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

enum kind {
    REAL,       /* It works on doubles. */
    ARITHMETIC, /* It works on doubles, unless integer operands have an integer result. */
    WHOLE,      /* It is like ARITHMETIC, but the last digits of the operands matter. */
    BITS,       /* It works on integers only. */
    COMPARISON, /* It gives 1 if the operands are in one of the `orders`. */
    CHOICE,     /* It gives the second operand if they are, and else the first. */
};

struct clr_operation {
    const char *name;
    unsigned count;
    enum kind kind;
    double (*of_real)(double);
    double (*of_reals)(double, double);
    /* It returns false if the result is no integer, or too large for one. */
    bool (*of_integers)(clr_wide, clr_wide, clr_wide *);
    unsigned orders;
};

static bool add(clr_wide a, clr_wide b, clr_wide *result)
{
    return !__builtin_add_overflow(a, b, result);
}

static bool subtract(clr_wide a, clr_wide b, clr_wide *result)
{
    return !__builtin_sub_overflow(a, b, result);
}

static bool multiply(clr_wide a, clr_wide b, clr_wide *result)
{
    return !__builtin_mul_overflow(a, b, result);
}

static bool truncated_remainder(clr_wide a, clr_wide b, clr_wide *result)
{
    *result = b && b != -1 ? a % b : 0;
    return b;
}

static bool floored_remainder(clr_wide a, clr_wide b, clr_wide *result)
{
    if (!truncated_remainder(a, b, result))
        return false;
    if (*result && (*result < 0) != (b < 0))
        *result += b;
    return true;
}

static bool divide_down(clr_wide a, clr_wide b, clr_wide *result)
{
    if (b == 0 || b == -1)
        return b && subtract(0, a, result);
    *result = a % b && (a < 0) != (b < 0) ? a / b - 1 : a / b;
    return true;
}

static bool divide_exactly(clr_wide a, clr_wide b, clr_wide *result)
{
    return truncated_remainder(a, b, result) && !*result && divide_down(a, b, result);
}

static bool power(clr_wide base, clr_wide exponent, clr_wide *result)
{
    for (*result = 1; exponent > 0; exponent /= 2)
        if ((exponent % 2 && !multiply(*result, base, result)) ||
            (exponent > 1 && !multiply(base, base, &base)))
            return false;
    return exponent == 0;
}

static bool shift_left(clr_wide a, clr_wide count, clr_wide *result)
{
    return power(2, count, result) && multiply(a, *result, result);
}

static bool shift_right(clr_wide a, clr_wide count, clr_wide *result)
{
    *result = a >> CLAMP(count, 0, WIDE_BITS);
    return count >= 0;
}

#define EXACT(name, expression) \
    static bool name(clr_wide a, clr_wide b, clr_wide *result) \
    { \
        (void)b; \
        *result = (expression); \
        return true; \
    }
EXACT(both_bits, (a & b))
EXACT(either_bits, a | b)
EXACT(other_bits, a ^ b)
EXACT(complement, ~a)
EXACT(same, a)

static bool negate(clr_wide a, clr_wide unused, clr_wide *result)
{
    (void)unused;
    return subtract(0, a, result);
}

static bool magnitude(clr_wide a, clr_wide unused, clr_wide *result)
{
    return (a < 0 ? negate : same)(a, unused, result);
}

static double printed(double value, double precision, char conversion)
{
    char format[16];
    char text[2 * (DBL_MAX_10_EXP + DBL_DECIMAL_DIG)];

    if (!(precision >= 0) || precision != floor(precision))
        return NAN;
    g_snprintf(format, sizeof format, "%%.%d%c", (int)MIN(precision, DBL_MAX_10_EXP), conversion);
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, value), NULL);
}

double clr_round_to_decimals(double value, double decimals)
{
    return printed(value, decimals, 'f');
}

double clr_round_to_digits(double value, double digits)
{
    return printed(value, digits - 1, 'e');
}

#define OF_REALS(name, expression) \
    static double name(double a, double b) \
    { \
        (void)b; \
        return (expression); \
    }
OF_REALS(real_sum, a + b)
OF_REALS(real_difference, a - b)
OF_REALS(real_product, (a * b))
OF_REALS(real_quotient, a / b)
OF_REALS(real_quotient_down, floor(a / b))
OF_REALS(real_remainder, fmod(a, b) + (fmod(a, b) != 0 && (a < 0) != (b < 0) ? b : 0))
OF_REALS(real_negation, -a)
OF_REALS(logarithm, b == 2 ? log2(a) : b == 10 ? log10(a) : log(a) / log(b))
OF_REALS(scaled, (a * exp2(b)))
OF_REALS(as_float, (float)a)
OF_REALS(degrees, a *(180 / G_PI))
OF_REALS(radians, a *(G_PI / 180))

#define LIBM(function) \
    { \
        .name = #function, .count = 1, .kind = REAL, .of_real = (function) \
    }

static const struct clr_operation operations[] = {
    {"+", 2, ARITHMETIC, .of_reals = real_sum, .of_integers = add},
    {"-", 2, ARITHMETIC, .of_reals = real_difference, .of_integers = subtract},
    {"*", 2, ARITHMETIC, .of_reals = real_product, .of_integers = multiply},
    {"/", 2, ARITHMETIC, .of_reals = real_quotient, .of_integers = divide_exactly},
    {"pow", 2, ARITHMETIC, .of_reals = pow, .of_integers = power},
    {"-", 1, ARITHMETIC, .of_reals = real_negation, .of_integers = negate},
    {"abs", 1, ARITHMETIC, .of_real = fabs, .of_integers = magnitude},
    {"//", 2, WHOLE, .of_reals = real_quotient_down, .of_integers = divide_down},
    {"%", 2, WHOLE, .of_reals = real_remainder, .of_integers = floored_remainder},
    {"fmod", 2, WHOLE, .of_reals = fmod, .of_integers = truncated_remainder},
    {"floor", 1, WHOLE, .of_real = floor, .of_integers = same},
    {"ceil", 1, WHOLE, .of_real = ceil, .of_integers = same},
    {"round", 1, WHOLE, .of_real = round, .of_integers = same},
    {"rint", 1, WHOLE, .of_real = rint, .of_integers = same},
    {"trunc", 1, WHOLE, .of_real = trunc, .of_integers = same},
    {"&", 2, BITS, .of_integers = both_bits},
    {"|", 2, BITS, .of_integers = either_bits},
    {"~", 2, BITS, .of_integers = other_bits},
    {"~", 1, BITS, .of_integers = complement},
    {"<<", 2, BITS, .of_integers = shift_left},
    {">>", 2, BITS, .of_integers = shift_right},
    {"==", 2, COMPARISON, .orders = EQUAL},
    {"!=", 2, COMPARISON, .orders = LESS | GREATER | UNORDERED},
    {"<", 2, COMPARISON, .orders = LESS},
    {"<=", 2, COMPARISON, .orders = LESS | EQUAL},
    {">", 2, COMPARISON, .orders = GREATER},
    {">=", 2, COMPARISON, .orders = GREATER | EQUAL},
    {"min", 2, CHOICE, .orders = GREATER},
    {"max", 2, CHOICE, .orders = LESS},
    {"atan", 2, REAL, .of_reals = atan2},
    {"atan2", 2, REAL, .of_reals = atan2},
    {"hypot", 2, REAL, .of_reals = hypot},
    {"ldexp", 2, REAL, .of_reals = scaled},
    {"log", 2, REAL, .of_reals = logarithm},
    {"round", 2, REAL, .of_reals = clr_round_to_decimals},
    {"digits", 2, REAL, .of_reals = clr_round_to_digits},
    {"float", 1, REAL, .of_reals = as_float},
    {"deg", 1, REAL, .of_reals = degrees},
    {"rad", 1, REAL, .of_reals = radians},
    LIBM(acos),
    LIBM(asin),
    LIBM(atan),
    LIBM(cbrt),
    LIBM(cos),
    LIBM(cosh),
    LIBM(erf),
    LIBM(erfc),
    LIBM(exp),
    LIBM(exp2),
    LIBM(expm1),
    LIBM(fabs),
    LIBM(log),
    LIBM(log10),
    LIBM(log1p),
    LIBM(log2),
    LIBM(sin),
    LIBM(sinh),
    LIBM(sqrt),
    LIBM(tan),
    LIBM(tanh),
};

const struct clr_operation *clr_find_operation(const char *name, size_t count)
{
    for (size_t i = 0; i < CLR_COUNT(operations); i++)
        if (operations[i].count == count && strcmp(operations[i].name, name) == 0)
            return &operations[i];
    return NULL;
}

int clr_need_exact(struct clr_operand operand, struct clr_error *err)
{
    if (!operand.rounded)
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "the expression would round an integer: one of over 53 bits meets a real "
                    "number or /, or one passes 127 bits; use whole numbers, // and %%");
}

static bool as_integer(struct clr_operand operand, clr_wide *integer)
{
    double real = operand.number.real;

    *integer = operand.number.integer;
    if (!operand.number.is_real)
        return true;
    if (operand.rounded || real != floor(real) || fabs(real) >= 0x1p127)
        return false;
    *integer = (clr_wide)real;
    return true;
}

static bool is_large_integer(struct clr_number number)
{
    return !number.is_real && fabs((double)number.integer) >= 0x1p53;
}

static bool rounds_as_real(struct clr_operand operand)
{
    struct clr_number real = {.is_real = true, .real = clr_number_real(operand.number)};
    clr_wide back;

    if (operand.number.is_real)
        return operand.rounded;
    return !as_integer((struct clr_operand){.number = real}, &back) ||
           back != operand.number.integer;
}

/* A whole real number, such as 1e3, counts as an integer beside one that a double would round. */
static bool as_integers(struct clr_operand a, struct clr_operand b, clr_wide integers[2])
{
    return (is_large_integer(a.number) || is_large_integer(b.number) ||
            (!a.number.is_real && !b.number.is_real)) &&
           as_integer(a, &integers[0]) && as_integer(b, &integers[1]);
}

static int compare(struct clr_operand a, struct clr_operand b, unsigned *order,
                   struct clr_error *err)
{
    const double error_bound = 0x1p-48;
    double x = clr_number_real(a.number);
    double y = clr_number_real(b.number);
    clr_wide integers[2];

    if (as_integers(a, b, integers))
        *order = integers[0] < integers[1] ? LESS : integers[0] > integers[1] ? GREATER : EQUAL;
    else
        *order = x < y ? LESS : x > y ? GREATER : x == y ? EQUAL : UNORDERED;
    return fabs(x - y) <= error_bound * fabs(x) ? clr_need_exact(a.rounded ? a : b, err) : 0;
}

static int on_bits(const struct clr_operation *operation, struct clr_operand a,
                   struct clr_operand b, struct clr_operand *result, struct clr_error *err)
{
    clr_wide x;
    clr_wide y;

    if (!as_integer(a, &x) || !as_integer(b, &y))
        return clr_fail(err, CLR_BAD_INPUT, "%s takes whole numbers", operation->name);
    if (!operation->of_integers(x, y, &result->number.integer))
        return clr_fail(err, CLR_BAD_INPUT, "%s shifts by a negative count, or past 127 bits",
                        operation->name);
    return 0;
}

static int on_numbers(const struct clr_operation *operation, struct clr_operand a,
                      struct clr_operand b, struct clr_operand *result, struct clr_error *err)
{
    double x = clr_number_real(a.number);
    double y = clr_number_real(b.number);
    clr_wide integers[2];
    bool on_integers = operation->of_integers && as_integers(a, b, integers);
    double real;

    if (on_integers && operation->of_integers(integers[0], integers[1], &result->number.integer))
        return 0;
    if (on_integers && operation->kind == WHOLE && !integers[1])
        return clr_fail(err, CLR_BAD_INPUT, "the expression divides an integer by zero");
    real = operation->of_real ? operation->of_real(x) : operation->of_reals(x, y);
    result->number = (struct clr_number){.is_real = true, .real = real};
    /* A function such as log2 makes no claim to an integer's last digits. */
    if (operation->kind == REAL)
        return 0;
    /* Integers that get here have a fraction or an overflow, which a whole result would hide. */
    result->rounded = rounds_as_real(a) || rounds_as_real(b) ||
                      (on_integers && y != 0 && real != 0 && real == floor(real));
    if (operation->kind != WHOLE)
        return 0;
    if (operation->count == 1 && as_integer(*result, &integers[0]))
        result->number = (struct clr_number){.integer = integers[0]};
    return clr_need_exact(*result, err);
}

int clr_operate(const struct clr_operation *operation, const struct clr_operand *operands,
                struct clr_operand *result, struct clr_error *err)
{
    struct clr_operand a = operands[0];
    struct clr_operand b = operation->count == 2 ? operands[1] : (struct clr_operand){0};
    unsigned order;

    *result = (struct clr_operand){0};
    if (operation->kind == BITS)
        return clr_need_exact(a.rounded ? a : b, err) < 0 ? -1
                                                          : on_bits(operation, a, b, result, err);
    if (operation->kind != COMPARISON && operation->kind != CHOICE)
        return on_numbers(operation, a, b, result, err);
    if (compare(a, b, &order, err) < 0)
        return -1;
    if (operation->kind == CHOICE)
        *result = order & operation->orders ? b : a;
    else
        result->number.integer = order & operation->orders ? 1 : 0;
    return 0;
}
