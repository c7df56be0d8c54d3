#include "verify/rounding.h"

#include <float.h>
#include <math.h>

/* The limits are in units of the precision. OpenCL allows 16 ULP for pow, and 8,192 for half_sin. A
 * half has so few bits that 64 units would be 6%. */
enum { LIMIT = 64, IMPRECISE_LIMIT = 8192, HALF_LIMIT = 4, SORTED_LIMIT = 4 };

enum {
    /* An error stands out if it is this many times those of the rest, and over LEAST_OUTLIER. */
    OUTLIER_FACTOR = 8,
    LEAST_OUTLIER = 16,
    /* The rest leaves out so many of the largest errors, and one more for each thousand. */
    MAX_OUTLIERS = 3,
    OUTLIER_SHARE = 1000,
    /* Fewer numbers than this show no pattern. */
    CROWD = 64,
    /* Where sums cancel, more than one in so many small numbers has lost digits. */
    CANCELLED_SHARE = 32,
    /* Or else more than so many of any size have. */
    MANY_CANCELLED = 8,
    /* An error of so many units of its own number is gross: 1e-3 for a float. Of the numbers that
     * cancel by chance, far fewer than one in GROSS_SHARE lose so much. */
    GROSS = 8192,
    GROSS_SHARE = 8,
    /* A number that the nudges move so many times less than its error has not cancelled. */
    STIFF_FACTOR = 16,
    /* What has cancelled may be off by so many units of its last digit. */
    LAST_DIGITS = 4,
    /* No more than one integer in so many lies near enough to a step. */
    STEPPED_SHARE = 8,
    /* A histogram has a bin for each power of two from 2^-BINS/2 on. */
    BINS = 2 * DBL_MAX_EXP,
};

/* One field of all elements. */
struct column {
    const struct clr_rounding_case *rounding;
    const struct clr_scalar *scalar;
    size_t first, end, step; /* These count numbers. */
    double precision, smallest;
    double ordinary_limit, limit; /* The second allows for imprecise functions. */
    double median, largest;
    /* These count up to each bin: the numbers that are not 0, and those that have lost digits. */
    size_t magnitudes[BINS], cancelled[BINS];
    size_t gross; /* So many of the latter have a gross error. */
};

static size_t bin_of(double value)
{
    return value > 0 ? (size_t)(CLAMP(ilogb(value), -BINS / 2, BINS / 2 - 1) + BINS / 2) : 0;
}

static void accumulate(size_t bins[BINS])
{
    for (size_t i = 1; i < BINS; i++)
        bins[i] += bins[i - 1];
}

/* In an accumulated histogram, the value with so many before it is less than this. */
static double value_at_rank(const size_t bins[BINS], size_t rank)
{
    int bin = 0;

    while (bin < BINS - 2 && bins[bin] <= rank)
        bin++;
    return ldexp(1, bin + 1 - BINS / 2);
}

static double magnitude_of(const struct column *column, size_t number)
{
    const struct clr_rounding_case *rounding = column->rounding;

    return fabs(clr_field_value(column->scalar,
                                rounding->expected + clr_number_offset(rounding->fields, number)));
}

static double error_of(const struct clr_rounding_case *rounding, size_t number)
{
    return clr_number_distance(rounding->fields, rounding->actual, rounding->expected, number);
}

/* The precision of the number or of the scale, whichever is larger. */
static double unit_of(const struct column *column, size_t number, double scale)
{
    return fmax(fmax(magnitude_of(column, number), scale) * column->precision, column->smallest);
}

static double units_of(const struct column *column, size_t number, double scale)
{
    double error = error_of(column->rounding, number);

    return isinf(error) ? error : error / unit_of(column, number, scale);
}

/* Devices may flush denormal floats to zero. A long is taken for a fixed-point sum of floats. */
static void choose_precision(struct column *column)
{
    const struct clr_rounding_case *rounding = column->rounding;
    bool is_real = column->scalar->family == CLR_REAL;

    column->precision = FLT_EPSILON;
    column->smallest = is_real ? FLT_MIN : 1;
    column->ordinary_limit = LIMIT;
    if (is_real && column->scalar->size == sizeof(uint16_t)) {
        column->precision = 0x1p-10;
        column->smallest = 0x1p-24;
        column->ordinary_limit = HALF_LIMIT;
    } else if (is_real && column->scalar->size == sizeof(double) &&
               !rounding->arithmetic.has_floats) {
        column->precision = DBL_EPSILON;
        column->smallest = DBL_MIN;
    }
    if (rounding->is_sorted)
        column->ordinary_limit = SORTED_LIMIT;
}

static bool has_digits(double magnitude)
{
    return magnitude != 0 && isfinite(magnitude);
}

static void measure(struct column *column)
{
    for (size_t i = column->first; i < column->end; i += column->step) {
        double magnitude = magnitude_of(column, i);

        if (!has_digits(magnitude))
            continue;
        column->largest = fmax(column->largest, magnitude);
        column->magnitudes[bin_of(magnitude)]++;
    }
    accumulate(column->magnitudes);
    if (column->magnitudes[BINS - 1])
        column->median = value_at_rank(column->magnitudes, column->magnitudes[BINS - 1] / 2) / 2;
}

/* A kernel may well call an imprecise function only for what it writes elsewhere. */
static bool may_be_imprecise(const struct column *column)
{
    const struct clr_rounding_case *rounding = column->rounding;

    if (rounding->arithmetic.freedom != CLR_IMPRECISE || column->ordinary_limit < LIMIT)
        return false;
    if (!rounding->moves || !rounding->has_blurred)
        return true;
    for (size_t i = column->first; i < column->end; i += column->step)
        if (rounding->moves[i] > LIMIT * unit_of(column, i, column->median))
            return true;
    return false;
}

static void count_cancelled(struct column *column, const unsigned char *excuses)
{
    for (size_t i = column->first; i < column->end; i += column->step) {
        double units = excuses[i] ? units_of(column, i, 0) : 0;

        if (units <= column->limit || !has_digits(magnitude_of(column, i)))
            continue;
        column->cancelled[bin_of(magnitude_of(column, i))]++;
        column->gross += units > GROSS;
    }
    accumulate(column->cancelled);
}

static double limit_of_outliers(const struct column *column, const unsigned char *excuses)
{
    g_autofree size_t *errors = g_new0(size_t, BINS);
    size_t count = 0;
    size_t outliers;

    if (column->magnitudes[BINS - 1] < CROWD)
        return INFINITY;
    for (size_t i = column->first; i < column->end; i += column->step) {
        if (excuses[i]) {
            errors[bin_of(units_of(column, i, column->median))]++;
            count++;
        }
    }
    accumulate(errors);
    outliers = MAX_OUTLIERS + count / OUTLIER_SHARE;
    if (count <= outliers)
        return LEAST_OUTLIER;
    return fmax(LEAST_OUTLIER, OUTLIER_FACTOR * value_at_rank(errors, count - outliers - 1));
}

/* Where the values span many powers of ten and nothing cancels, the small ones keep their digits,
 * and so the median is no excuse for one that does not. */
static bool may_have_cancelled(const struct column *column, size_t number)
{
    size_t bin = MIN(bin_of(magnitude_of(column, number)) + 1, BINS - 1);

    return column->magnitudes[bin] < CROWD || column->cancelled[BINS - 1] > MANY_CANCELLED ||
           column->cancelled[bin] * CANCELLED_SHARE > column->magnitudes[bin];
}

/* The value of the number's last bit that is not 0. */
static double quantum_of(double value)
{
    int exponent;
    uint64_t digits = (uint64_t)ldexp(fabs(frexp(value, &exponent)), DBL_MANT_DIG);

    return digits ? ldexp(1, exponent - DBL_MANT_DIG + __builtin_ctzll(digits)) : INFINITY;
}

/* The difference of two close numbers ends in zeros, where their digits ended. In a buffer where
 * much cancels, two such results may differ in their last true digit, whatever the median. */
static bool differs_in_last_digit(const struct column *column, size_t number)
{
    const struct clr_rounding_case *rounding = column->rounding;
    size_t at = clr_number_offset(rounding->fields, number);
    double error = error_of(rounding, number);

    if (column->scalar->family != CLR_REAL || column->cancelled[BINS - 1] <= MANY_CANCELLED ||
        !isfinite(error) || error == 0 || error > column->largest * column->precision)
        return false;
    return error <=
           LAST_DIGITS * fmin(quantum_of(clr_field_value(column->scalar, rounding->actual + at)),
                              quantum_of(clr_field_value(column->scalar, rounding->expected + at)));
}

/* Chance cancels a few digits far more often than nearly all of them. */
static bool is_likely_loss(const struct column *column, size_t number)
{
    return units_of(column, number, 0) <= GROSS ||
           (column->gross + 1) * GROSS_SHARE <= column->cancelled[BINS - 1];
}

/* For an error that is too large for its own number. How far the number has moved outweighs what
 * the values suggest, unless the nudges have not reached it. */
static bool has_cancelled(const struct column *column, size_t number, double limit)
{
    const struct clr_rounding_case *rounding = column->rounding;
    double moved = rounding->moves ? rounding->moves[number] : 0;
    double error = error_of(rounding, number);

    if (moved > 0 && rounding->has_real_inputs && error > STIFF_FACTOR * moved)
        return false;
    if (differs_in_last_digit(column, number))
        return true;
    return units_of(column, number, column->median) <= limit &&
           may_have_cancelled(column, number) &&
           (error <= CLR_MOVE_FACTOR * moved || is_likely_loss(column, number));
}

static void excuse_reals(struct column *column, unsigned char *excuses,
                         struct clr_small_errors *small)
{
    double limit;

    choose_precision(column);
    measure(column);
    column->limit = may_be_imprecise(column) ? IMPRECISE_LIMIT : column->ordinary_limit;
    count_cancelled(column, excuses);
    limit = fmin(column->limit, limit_of_outliers(column, excuses));
    for (size_t i = column->first; i < column->end; i += column->step) {
        double units;
        double own_units;

        if (excuses[i] != CLR_NO_EXCUSE)
            continue;
        units = units_of(column, i, column->median);
        own_units = units_of(column, i, 0);
        if (!(units <= limit && own_units <= column->limit) && !has_cancelled(column, i, limit))
            continue;
        excuses[i] = CLR_EXCUSE_SMALL;
        small->largest = fmax(small->largest, units * column->precision);
        if (own_units / column->ordinary_limit > small->excess) {
            small->excess = own_units / column->ordinary_limit;
            small->boldest = i;
        }
    }
}

/* A real number near a step may fall to either side of it. An image's steps are the driver's own.
 */
static void excuse_steps(const struct column *column, unsigned char *excuses)
{
    size_t count = 0;

    for (size_t i = column->first; i < column->end; i += column->step)
        count += excuses[i] != CLR_NO_DIFFERENCE;
    if (!column->rounding->is_normalized && count * STEPPED_SHARE > column->end / column->step)
        return;
    for (size_t i = column->first; i < column->end; i += column->step)
        if (excuses[i] == CLR_NO_EXCUSE && error_of(column->rounding, i) <= 1)
            excuses[i] = CLR_EXCUSE_SMALL;
}

struct clr_small_errors clr_excuse_small(const struct clr_rounding_case *rounding,
                                         unsigned char *excuses)
{
    const struct clr_fields *fields = rounding->fields;
    struct clr_small_errors small = {0};

    for (size_t i = 0; i < fields->count && rounding->arithmetic.freedom != CLR_EXACT; i++) {
        g_autofree struct column *column = g_new0(struct column, 1);

        column->rounding = rounding;
        column->scalar = clr_field_scalar(fields, i);
        column->first = i;
        column->end = clr_count_numbers(fields, rounding->size);
        column->step = fields->count;
        if (column->scalar->family != CLR_REAL &&
            (rounding->is_sorted || rounding->arithmetic.is_guessed))
            continue;
        if (column->scalar->family == CLR_REAL || column->scalar->size == sizeof(int64_t))
            excuse_reals(column, excuses, &small);
        else if (column->scalar->size <= sizeof(int16_t))
            excuse_steps(column, excuses);
    }
    return small;
}
