#include "verify/error_profile.h"

#include <float.h>
#include <math.h>

/* A floor hides all of a small number, which other inputs may have more of. So it must be this many
 * times tighter than a cover without one, and a norm as many times tighter again. */
enum { FLOOR_HANDICAP = 2 };

double clr_precision_of(const struct clr_scalar *scalar)
{
    if (scalar->family != CLR_REAL || scalar->size == sizeof(double))
        return DBL_EPSILON;
    return scalar->size == sizeof(float) ? FLT_EPSILON : 0x1p-10;
}

static int class_of(double number, int class_of_one, int classes)
{
    if (number <= 0)
        return 0;
    if (!isfinite(number))
        return classes - 1;
    return CLAMP((ilogb(number) + 2 * class_of_one) / 2, 0, classes - 1);
}

static double least_of_class(int index)
{
    return ldexp(1, 2 * index - CLR_SIZE_CLASSES);
}

static void widen_class(struct clr_error_class *sum, const struct clr_error_class *more)
{
    sum->ulp = fmax(sum->ulp, more->ulp);
    for (size_t unit = 0; unit < CLR_FLOOR_UNITS; unit++)
        sum->distance[unit] = fmax(sum->distance[unit], more->distance[unit]);
}

void clr_profile_add_error(struct clr_error_profile *profile, double ulp, double distance,
                           double peak)
{
    widen_class(&profile->errors[class_of(ulp, 0, CLR_ERROR_CLASSES)],
                &(struct clr_error_class){ulp, {distance, peak > 0 ? distance / peak : INFINITY}});
}

void clr_profile_add_number(struct clr_error_profile *profile, double value, double peak)
{
    const double sizes[CLR_FLOOR_UNITS] = {fabs(value), peak > 0 ? fabs(value) / peak : 1};

    for (size_t unit = 0; value != 0 && isfinite(value) && unit < CLR_FLOOR_UNITS; unit++)
        profile->sizes[unit][class_of(sizes[unit], CLR_SIZE_CLASSES / 2, CLR_SIZE_CLASSES)]++;
}

void clr_profile_add(struct clr_error_profile *sum, const struct clr_error_profile *more)
{
    for (size_t i = 0; i < CLR_ERROR_CLASSES; i++)
        widen_class(&sum->errors[i], &more->errors[i]);
    for (size_t unit = 0; unit < CLR_FLOOR_UNITS; unit++)
        for (size_t i = 0; i < CLR_SIZE_CLASSES; i++)
            sum->sizes[unit][i] += more->sizes[unit][i];
}

/* The sum over all numbers of the part that each may change by unseen, with the handicaps. */
static double cost_of(const struct clr_error_profile *profile, struct clr_cover_limits limits,
                      struct clr_cover cover)
{
    double cost = 0;

    for (int i = 0; i < CLR_SIZE_CLASSES; i++) {
        double part = cover.ulp * limits.precision;

        /* The lowest class has no lower end, so any floor may hide its numbers. */
        if (cover.floor > 0)
            part = i ? fmax(part, cover.floor / least_of_class(i)) : 1;
        cost += profile->sizes[cover.unit][i] * fmin(part * limits.margin, 1);
    }
    if (cover.floor > 0)
        cost *= FLOOR_HANDICAP;
    return cover.unit == CLR_FLOOR_OF_PEAK ? cost * FLOOR_HANDICAP : cost;
}

bool clr_tightest_cover(const struct clr_error_profile *profile, struct clr_cover_limits limits,
                        struct clr_cover *tightest)
{
    double least = INFINITY;

    for (size_t cut = 0; cut <= CLR_ERROR_CLASSES; cut++) {
        struct clr_error_class inside = {0};
        struct clr_error_class outside = {0};

        for (size_t i = 0; i < CLR_ERROR_CLASSES; i++)
            widen_class(i < cut ? &inside : &outside, &profile->errors[i]);
        if (inside.ulp > limits.ulp || outside.distance[CLR_FLOOR_OF_PEAK] > limits.part_of_peak)
            continue;
        for (enum clr_floor_unit unit = 0; unit < CLR_FLOOR_UNITS; unit++) {
            struct clr_cover cover = {inside.ulp, outside.distance[unit], unit};
            double cost = cost_of(profile, limits, cover);

            if (cost < least) {
                least = cost;
                *tightest = cover;
            }
        }
    }
    return isfinite(least);
}
