#include "report/number_axis.h"

#include <float.h>
#include <math.h>

enum { MIN_LOG_RATIO = 20, LINEAR_STEPS = 6, MAX_DECADE_TICKS = 8, PLAIN_DECADES = 4 };

/* The share of a logarithmic axis that lies between 0 and the least other value. */
#define ZERO_GAP 0.08

/* Halves keep the difference of two doubles finite. */
static double share_of(double low, double high, double value)
{
    return high / 2 > low / 2 ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
}

struct clr_number_axis clr_number_axis_for(const double *values, size_t count)
{
    struct clr_number_axis axis = {.low = NAN, .high = NAN, .is_whole = true};
    double least_positive = INFINITY;
    size_t positive = 0;
    size_t zeros = 0;
    size_t crowded = 0;

    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        axis.low = fmin(axis.low, values[i]);
        axis.high = fmax(axis.high, values[i]);
        axis.is_whole &= values[i] == floor(values[i]);
        zeros += values[i] == 0 ? 1 : 0;
        if (values[i] > 0) {
            least_positive = fmin(least_positive, values[i]);
            positive++;
        }
    }
    for (size_t i = 0; i < count; i++)
        crowded += values[i] > 0 && values[i] - least_positive < axis.high / 6 ? 1 : 0;
    axis.is_log = axis.low >= 0 && zeros <= positive && 2 * crowded > positive &&
                  axis.high / MIN_LOG_RATIO >= least_positive;
    axis.has_zero = axis.is_log && zeros;
    if (axis.is_log)
        axis.low = least_positive;
    return axis;
}

double clr_number_axis_place(const struct clr_number_axis *axis, double value)
{
    double gap = axis->has_zero ? ZERO_GAP : 0;

    if (!isfinite(value))
        return NAN;
    if (!axis->is_log)
        return share_of(axis->low, axis->high, value);
    return value > 0 ? gap + (1 - gap) * share_of(log(axis->low), log(axis->high), log(value)) : 0;
}

/* Turns the e-07 that printf has written into a power of ten. */
static void write_power(struct clr_tick *tick)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    char *letter = strchr(tick->text, 'e');
    char exponent[16];

    if (!letter)
        return;
    g_snprintf(exponent, sizeof exponent, "%d", (int)g_ascii_strtoll(letter + 1, NULL, 10));
    *letter = '\0';
    if (strcmp(tick->text, "1") == 0)
        *tick->text = '\0';
    g_strlcat(tick->text, *tick->text ? "×10" : "10", sizeof tick->text);
    for (const char *at = exponent; *at; at++)
        g_strlcat(tick->text, *at == '-' ? "⁻" : raised[*at - '0'], sizeof tick->text);
}

void clr_tick_number(struct clr_tick *tick, double value, int digits)
{
    g_snprintf(tick->text, sizeof tick->text, "%.*g", digits, value == 0 ? 0 : value);
    write_power(tick);
}

/* Returns NULL if the value lies outside the axis. */
static struct clr_tick *add_tick(GArray *ticks, const struct clr_number_axis *axis, double value,
                                 int digits)
{
    const double slack = 0.02;
    struct clr_tick tick = {.place = clr_number_axis_place(axis, value)};
    double least = axis->has_zero && value > 0 ? ZERO_GAP : 0;

    if (!(tick.place >= least - slack && tick.place <= 1 + slack))
        return NULL;
    clr_tick_number(&tick, value, digits);
    g_array_append_val(ticks, tick);
    return &g_array_index(ticks, struct clr_tick, ticks->len - 1);
}

static void add_log_ticks(GArray *ticks, const struct clr_number_axis *axis)
{
    static const double mantissas[] = {1, 2, 5};
    int first = (int)floor(log10(axis->low));
    int last = (int)ceil(log10(axis->high));
    int stride = (last - first - 1) / MAX_DECADE_TICKS + 1;
    size_t between = axis->high / 500 < axis->low ? G_N_ELEMENTS(mantissas) : 1;

    if (axis->has_zero)
        add_tick(ticks, axis, 0, 1);
    for (int decade = MAX(first, DBL_MIN_10_EXP); decade <= last; decade++) {
        for (size_t i = 0; decade % stride == 0 && i < between; i++) {
            double value = mantissas[i] * pow(10, decade);
            struct clr_tick *tick = add_tick(ticks, axis, value, PLAIN_DECADES + 1);

            if (!tick || MAX(-first, last) <= PLAIN_DECADES)
                continue;
            g_snprintf(tick->text, sizeof tick->text, "%.0e", value);
            write_power(tick);
        }
    }
}

static void add_linear_ticks(GArray *ticks, const struct clr_number_axis *axis)
{
    double rough = axis->high / LINEAR_STEPS - axis->low / LINEAR_STEPS;
    double size = fmax(fabs(axis->low), fabs(axis->high));
    double step;
    int digits;

    /* Round numbers would be too close for a double. */
    if (rough <= fmax(size * 1e-14, DBL_MIN)) {
        add_tick(ticks, axis, axis->low, axis->high > axis->low ? DBL_DECIMAL_DIG : FLT_DIG);
        return;
    }
    step = pow(10, floor(log10(rough)));
    step *= rough > 7 * step ? 10 : rough > 3 * step ? 5 : rough > 1.4 * step ? 2 : 1;
    step = axis->is_whole ? fmax(step, 1) : step;
    digits = MAX((int)ceil(log10(size / step)) + 1, FLT_DIG);
    for (int i = 0; i <= 2 * LINEAR_STEPS; i++)
        add_tick(ticks, axis, (floor(axis->low / step) + i) * step, digits);
}

GArray *clr_number_axis_ticks(const struct clr_number_axis *axis)
{
    GArray *ticks = g_array_new(false, false, sizeof(struct clr_tick));

    if (!isnan(axis->low))
        (axis->is_log ? add_log_ticks : add_linear_ticks)(ticks, axis);
    return ticks;
}
