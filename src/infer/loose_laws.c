#include "infer/loose_laws.h"

#include "infer/spelling.h"

/* The region lies in a box of this size around the shape's coefficients, in units of its spread. */
enum { BOX = 256, MAX_CUTS = 200, MAX_CORNERS = 128 };

static const double near_enough = 1e-9;

struct vector {
    double at[CLR_MAX_TERMS];
};

/* The region has only the points whose product with the normal is at most the limit. */
struct bound {
    struct vector normal;
    double limit;
};

struct region {
    size_t dimensions;
    GArray *bounds; /* those that it touches */
    GArray *corners;
};

static double excess(const struct bound *bound, const struct vector *point)
{
    double sum = -bound->limit;

    for (size_t i = 0; i < CLR_MAX_TERMS; i++)
        sum += bound->normal.at[i] * point->at[i];
    return sum;
}

static double largest_excess(const struct bound *bound, const GArray *corners)
{
    double largest = -INFINITY;

    for (guint i = 0; i < corners->len; i++)
        largest = fmax(largest, excess(bound, &g_array_index(corners, struct vector, i)));
    return largest;
}

/* Gauss and Jordan's elimination. Returns false if the planes have no one point in common. */
static bool intersect(const struct bound *given, size_t count, struct vector *point)
{
    struct bound planes[CLR_MAX_TERMS];

    memcpy(planes, given, count * sizeof *planes);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            struct bound other = planes[j];

            if (fabs(other.normal.at[i]) > fabs(planes[i].normal.at[i])) {
                planes[j] = planes[i];
                planes[i] = other;
            }
        }
        if (fabs(planes[i].normal.at[i]) < near_enough)
            return false;
        for (size_t j = 0; j < count; j++) {
            double factor = j == i ? 0 : planes[j].normal.at[i] / planes[i].normal.at[i];

            for (size_t k = 0; k < count; k++)
                planes[j].normal.at[k] -= factor * planes[i].normal.at[k];
            planes[j].limit -= factor * planes[i].limit;
        }
    }
    for (size_t i = 0; i < count; i++)
        point->at[i] = planes[i].limit / planes[i].normal.at[i];
    return true;
}

/* Adds the corners where the chosen planes meet bounds from `first` on. */
static void add_corners(struct region *region, struct bound *planes, size_t chosen, guint first)
{
    const struct bound *bounds = (void *)region->bounds->data;
    struct vector point = {0};

    if (chosen < region->dimensions) {
        for (guint i = first; i < region->bounds->len; i++) {
            planes[chosen] = bounds[i];
            add_corners(region, planes, chosen + 1, i + 1);
        }
        return;
    }
    if (!intersect(planes, chosen, &point))
        return;
    for (guint i = 0; i < region->bounds->len; i++)
        if (excess(&bounds[i], &point) > near_enough)
            return;
    g_array_append_val(region->corners, point);
}

static void cut(struct region *region, struct bound bound)
{
    struct bound planes[CLR_MAX_TERMS] = {bound};

    for (guint i = region->corners->len; i-- > 0;)
        if (excess(&bound, &g_array_index(region->corners, struct vector, i)) > 0)
            g_array_remove_index_fast(region->corners, i);
    add_corners(region, planes, 1, 0);
    g_array_append_val(region->bounds, bound);
    for (guint i = region->bounds->len; i-- > 0;)
        if (largest_excess(&g_array_index(region->bounds, struct bound, i), region->corners) <
            -1000 * near_enough)
            g_array_remove_index_fast(region->bounds, i);
}

static void start_as_box(struct region *region)
{
    struct bound planes[CLR_MAX_TERMS];

    for (size_t i = 0; i < 2 * region->dimensions; i++) {
        struct bound bound = {.limit = BOX};

        bound.normal.at[i / 2] = i % 2 ? 1 : -1;
        g_array_append_val(region->bounds, bound);
    }
    add_corners(region, planes, 0, 0);
}

/* The bounds lie a little inside, so that the corners' own laws give the reading. */
static void add_bounds(GArray *bounds, const struct clr_shape *shape,
                       const struct clr_law_inputs *inputs, double value)
{
    struct clr_real_range range = clr_shape_range(shape, value);
    long double normal[CLR_MAX_TERMS] = {0};
    long double sum = 0;
    long double margin = 0;
    long double length = 0;
    struct bound pair[2] = {0};

    for (size_t i = 0; i < shape->count; i++) {
        long double powers = clr_powers_value(&shape->terms[i], inputs);

        sum += shape->coefficients[i] * powers;
        margin += fabsl(shape->coefficients[i] * powers) * 0x1p-48L;
        for (size_t j = 0; j < shape->count; j++)
            normal[j] += powers * shape->spread[i][j];
    }
    for (size_t i = 0; i < shape->count; i++)
        length = hypotl(length, normal[i]);
    if (!(length > 0 && range.high - range.low > 4 * margin))
        return;
    for (size_t i = 0; i < shape->count; i++) {
        pair[0].normal.at[i] = (double)(normal[i] / length);
        pair[1].normal.at[i] = -pair[0].normal.at[i];
    }
    pair[0].limit = (double)((range.high - margin - sum) / length);
    pair[1].limit = (double)((sum - range.low - margin) / length);
    g_array_append_vals(bounds, pair, 2);
}

/* Few of the bounds touch the region, so the deepest cut comes first. */
static bool cut_by_all(struct region *region, const GArray *bounds)
{
    for (int round = 0; round < MAX_CUTS && region->corners->len; round++) {
        const struct bound *deepest = NULL;
        double depth = 4 * near_enough;

        for (guint i = 0; i < bounds->len; i++) {
            const struct bound *bound = &g_array_index(bounds, struct bound, i);
            double own = largest_excess(bound, region->corners);

            if (own > depth) {
                deepest = bound;
                depth = own;
            }
        }
        if (!deepest)
            return region->corners->len <= MAX_CORNERS;
        cut(region, *deepest);
    }
    return false;
}

static double coefficient_at(const struct clr_shape *shape, size_t term, const struct vector *point)
{
    long double sum = shape->coefficients[term];

    for (size_t i = 0; i < shape->count; i++)
        sum += shape->spread[term][i] * point->at[i];
    return (double)sum;
}

static struct clr_law law_at(const struct clr_shape *shape, const struct vector *point,
                             struct clr_spelling spelling)
{
    for (size_t i = 0; i < shape->count; i++)
        spelling.terms[i] = clr_plain_product(
            &shape->terms[i], (struct clr_factor){.number = coefficient_at(shape, i, point)});
    return clr_spell(shape, &spelling);
}

/* The plainest value of each coefficient need not go with that of the others. So the ranges close
 * in on the region's centre until they do. */
static bool add_plainest(GArray *laws, const struct clr_readings *readings,
                         const struct clr_shape *shape, const GArray *corners,
                         struct clr_spelling spelling)
{
    guint before = laws->len;

    for (int round = 0; round < 12 && laws->len == before; round++) {
        double share = round ? ldexp(1, -2 * round) : 1;
        struct clr_law law;

        for (size_t i = 0; i < shape->count; i++) {
            double low = INFINITY;
            double high = -INFINITY;
            long double sum = 0;
            double centre;

            for (guint j = 0; j < corners->len; j++) {
                double value = coefficient_at(shape, i, &g_array_index(corners, struct vector, j));

                low = fmin(low, value);
                high = fmax(high, value);
                sum += value;
            }
            centre = (double)(sum / corners->len);
            spelling.terms[i] = clr_plain_product(
                &shape->terms[i], clr_plainest_factor(centre + (low - centre) * share,
                                                      centre + (high - centre) * share));
        }
        law = clr_spell(shape, &spelling);
        clr_offer_law(laws, &law, readings);
    }
    return laws->len > before;
}

void clr_add_loose_laws(GArray *laws, const struct clr_readings *readings,
                        const struct clr_shape *shape, bool float_inputs)
{
    g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(struct bound));
    g_autoptr(GArray) touched = g_array_new(false, false, sizeof(struct bound));
    g_autoptr(GArray) corners = g_array_new(false, false, sizeof(struct vector));
    struct region region = {.dimensions = shape->count, .bounds = touched, .corners = corners};
    struct clr_spelling spelling = {.precision = float_inputs ? CLR_FLOAT_INPUTS : CLR_DOUBLES,
                                    .is_loose = true};

    for (guint i = 0; i < readings->list->len; i++) {
        struct clr_reading reading = *clr_reading_at(readings, i);

        if (float_inputs)
            clr_round_inputs(&reading.inputs);
        if (isfinite(reading.value))
            add_bounds(bounds, shape, &reading.inputs, reading.value);
    }
    start_as_box(&region);
    if (!cut_by_all(&region, bounds) || laws->len + corners->len >= CLR_MAX_LAWS ||
        !add_plainest(laws, readings, shape, corners, spelling))
        return;
    for (guint i = 0; i < corners->len; i++) {
        struct clr_law law = law_at(shape, &g_array_index(corners, struct vector, i), spelling);

        g_array_append_val(laws, law);
    }
}
