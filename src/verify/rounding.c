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
    double precision, smallest, limit;
    double median, largest;
    /* These count up to each bin: the numbers that are not 0, and those that have lost digits. */
    size_t magnitudes[BINS], cancelled[BINS];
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

/* The error in units of the precision, against the number or the scale, whichever is larger. */
static double units_of(const struct column *column, size_t number, double scale)
{
    double error = error_of(column->rounding, number);

    if (isinf(error))
        return error;
    return error /
           fmax(fmax(magnitude_of(column, number), scale) * column->precision, column->smallest);
}

/* Devices may flush denormal floats to zero. A long is taken for a fixed-point sum of floats. */
static void choose_precision(struct column *column)
{
    const struct clr_rounding_case *rounding = column->rounding;
    bool is_real = column->scalar->family == CLR_REAL;

    column->precision = FLT_EPSILON;
    column->smallest = is_real ? FLT_MIN : 1;
    column->limit = rounding->arithmetic.freedom == CLR_IMPRECISE ? IMPRECISE_LIMIT : LIMIT;
    if (is_real && column->scalar->size == sizeof(uint16_t)) {
        column->precision = 0x1p-10;
        column->smallest = 0x1p-24;
        column->limit = HALF_LIMIT;
    } else if (is_real && column->scalar->size == sizeof(double) &&
               !rounding->arithmetic.has_floats) {
        column->precision = DBL_EPSILON;
        column->smallest = DBL_MIN;
    }
    if (rounding->is_sorted)
        column->limit = fmin(column->limit, SORTED_LIMIT);
}

static void measure(struct column *column, const unsigned char *excuses)
{
    for (size_t i = column->first; i < column->end; i += column->step) {
        double magnitude = magnitude_of(column, i);

        if (magnitude == 0 || !isfinite(magnitude))
            continue;
        column->largest = fmax(column->largest, magnitude);
        column->magnitudes[bin_of(magnitude)]++;
        if (excuses[i] && units_of(column, i, 0) > column->limit)
            column->cancelled[bin_of(magnitude)]++;
    }
    accumulate(column->magnitudes);
    accumulate(column->cancelled);
    if (column->magnitudes[BINS - 1])
        column->median = value_at_rank(column->magnitudes, column->magnitudes[BINS - 1] / 2) / 2;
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

static double excuse_reals(struct column *column, unsigned char *excuses)
{
    double largest = 0;
    double limit;

    choose_precision(column);
    measure(column, excuses);
    limit = fmin(column->limit, limit_of_outliers(column, excuses));
    for (size_t i = column->first; i < column->end; i += column->step) {
        double units;
        bool is_small;

        if (excuses[i] != CLR_NO_EXCUSE)
            continue;
        units = units_of(column, i, column->median);
        is_small = units <= limit &&
                   (units_of(column, i, 0) <= column->limit || may_have_cancelled(column, i));
        if (!is_small && !differs_in_last_digit(column, i))
            continue;
        excuses[i] = CLR_EXCUSE_SMALL;
        largest = fmax(largest, units * column->precision);
    }
    return largest;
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

double clr_excuse_small(const struct clr_rounding_case *rounding, unsigned char *excuses)
{
    const struct clr_fields *fields = rounding->fields;
    double largest = 0;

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
            largest = fmax(largest, excuse_reals(column, excuses));
        else if (column->scalar->size <= sizeof(int16_t))
            excuse_steps(column, excuses);
    }
    return largest;
}
