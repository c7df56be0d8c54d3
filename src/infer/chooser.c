#include "infer/chooser.h"

enum { MIN_RUNS = 8, MIN_STRETCHES = 8, MAX_CORNER_AXES = 4, NARROW_ROUNDS_UNTIL = 10 };

/* What a point is worth, for each axis and each law that it serves. */
static const float demanded = 3, shortens = 1.5F, spreads = 0.5F, splits = 2, is_closest = 4;

struct coverage {
    bool *is_seen, *is_demanded; /* by value */
    float *worth;
    uint32_t stretch; /* Seen values must be at most so far apart. */
};

struct clr_chooser {
    const struct clr_region *region;
    uint64_t least, runs;
    bool *has_run; /* by index in the region */
    struct coverage *axes;
};

static bool is_prime(guint number)
{
    for (guint divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number > 1;
}

/* Hosts tend to treat 0 and 1 apart, and only a run can tell what a word means to them. Evenly
 * spread values could all be even, or all lie on a coarser grid to which the host rounds. One that
 * is a prime number of steps from the first rules that out. */
static void demand_values(const struct clr_region_axis *axis, bool *is_demanded)
{
    guint count = axis->values->len;
    const double *values = (void *)axis->values->data;
    guint prime = count / 2;

    while (prime > 2 && !is_prime(prime))
        prime--;
    for (guint i = 0; i < count; i++)
        is_demanded[i] =
            i == 0 || i == prime || i == count - 1 ||
            (axis->is_variable && (!axis->is_numeric || values[i] == 0 || values[i] == 1));
}

static void demand_values_of(struct clr_chooser *chooser, const GArray *suspects)
{
    const struct clr_region *region = chooser->region;

    for (guint i = 0; i < suspects->len; i++) {
        struct clr_law_inputs inputs =
            clr_region_inputs_at(region, g_array_index(suspects, uint32_t, i));

        for (size_t j = 0; j < region->input_count; j++) {
            const GArray *values = region->axes[region->input_axes[j]].values;

            for (guint k = 0; k < values->len; k++)
                if (g_array_index(values, double, k) == inputs.at[j])
                    chooser->axes[region->input_axes[j]].is_demanded[k] = true;
        }
    }
}

uint64_t clr_usual_runs(uint64_t rows)
{
    return MAX(MIN_RUNS, (uint64_t)(sqrt((double)rows) / 3));
}

struct clr_chooser *clr_chooser_new(const struct clr_region *region, uint64_t least,
                                    const GArray *suspects)
{
    struct clr_chooser *chooser = g_new(struct clr_chooser, 1);
    uint64_t stretches = MAX(MIN_STRETCHES, least * 2 / 3);

    *chooser = (struct clr_chooser){.region = region,
                                    .least = least,
                                    .has_run = g_new0(bool, region->points->len),
                                    .axes = g_new(struct coverage, region->space->count)};
    for (size_t i = 0; i < region->space->count; i++) {
        guint count = region->axes[i].values->len;

        chooser->axes[i] = (struct coverage){
            .is_seen = g_new0(bool, count),
            .is_demanded = g_new(bool, count),
            .worth = g_new(float, count),
            .stretch = (uint32_t)MAX(1, (count - 2 + stretches) / stretches),
        };
        demand_values(&region->axes[i], chooser->axes[i].is_demanded);
    }
    if (suspects)
        demand_values_of(chooser, suspects);
    return chooser;
}

void clr_chooser_free(struct clr_chooser *chooser)
{
    if (!chooser)
        return;
    for (size_t i = 0; i < chooser->region->space->count; i++) {
        g_free(chooser->axes[i].is_seen);
        g_free(chooser->axes[i].is_demanded);
        g_free(chooser->axes[i].worth);
    }
    g_free(chooser->axes);
    g_free(chooser->has_run);
    g_free(chooser);
}

static void take(struct clr_chooser *chooser, size_t index, GArray *points)
{
    const struct clr_region *region = chooser->region;

    if (chooser->has_run[index])
        return;
    chooser->has_run[index] = true;
    chooser->runs++;
    for (size_t i = 0; i < region->space->count; i++)
        chooser->axes[i].is_seen[region->axes[i].ranks[index]] = true;
    g_array_append_vals(points, &(uint32_t){clr_region_point(region, index)}, 1);
}

/* `highs` has a bit for each axis that varies. After --where, a corner may be missing. */
static size_t nearest_to_corner(const struct clr_region *region, uint64_t highs)
{
    double best = -INFINITY;
    size_t nearest = 0;

    for (guint i = 0; i < region->points->len; i++) {
        uint64_t rest = highs;
        double sum = 0;

        for (size_t j = 0; j < region->space->count; j++) {
            const struct clr_region_axis *axis = &region->axes[j];

            if (!clr_region_varies(region, j))
                continue;
            sum += (rest & 1 ? 1.0 : -1.0) * axis->ranks[i] / (axis->values->len - 1);
            rest >>= 1;
        }
        if (sum > best) {
            best = sum;
            nearest = i;
        }
    }
    return nearest;
}

/* Of many corners, it takes those beside the lowest and the highest. */
void clr_chooser_corners(struct clr_chooser *chooser, GArray *points)
{
    const struct clr_region *region = chooser->region;
    size_t axes = 0;

    for (size_t i = 0; i < region->space->count && axes < 63; i++)
        axes += clr_region_varies(region, i);
    for (uint64_t highs = 0; axes <= MAX_CORNER_AXES && highs < 1U << axes; highs++)
        take(chooser, nearest_to_corner(region, highs), points);
    for (size_t i = 0; axes > MAX_CORNER_AXES && i <= axes; i++) {
        uint64_t highs = ((uint64_t)1 << i) / 2;

        take(chooser, nearest_to_corner(region, highs), points);
        take(chooser, nearest_to_corner(region, ~highs), points);
    }
}

static uint32_t runs_for_gap(uint32_t gap, uint32_t stretch)
{
    return (gap - 1) / stretch;
}

/* Fills in the worth of each value, and returns how many more runs the axis needs. */
static size_t weigh_axis(struct coverage *axis, uint32_t count)
{
    size_t needed = 0;

    /* A demanded value ends a gap, as it will be seen. */
    for (uint32_t begin = 0, end = 0; begin < count; begin = end) {
        axis->worth[begin] = axis->is_seen[begin] ? 0 : demanded;
        needed += !axis->is_seen[begin];
        for (end = begin + 1; end < count && !axis->is_seen[end] && !axis->is_demanded[end];)
            end++;
        needed += runs_for_gap(end - begin, axis->stretch);
        for (uint32_t i = begin + 1; i < end; i++) {
            uint32_t distance = MIN(i - begin, end - i);

            axis->worth[i] = spreads * (float)distance / (float)(distance + axis->stretch);
            if (runs_for_gap(i - begin, axis->stretch) + runs_for_gap(end - i, axis->stretch) <
                runs_for_gap(end - begin, axis->stretch))
                axis->worth[i] += shortens;
        }
    }
    return needed;
}

/* What one quantity's laws ask for. */
struct wish {
    const struct clr_fit *fit;
    struct clr_outlook *outlooks; /* by index in the region */
    /* These points come closest to rounding down and up. A coefficient that is slightly off fails
     * there first. */
    size_t closest[2];
    float missing; /* The law needs so much more evidence. */
};

static void clear_wish(void *wish)
{
    g_free(((struct wish *)wish)->outlooks);
}

static float lean_to(const struct clr_outlook *outlook, size_t side)
{
    return side ? outlook->most_lean : -outlook->least_lean;
}

static struct wish wish_of(const struct clr_region *region, const struct clr_fit *fit)
{
    struct wish wish = {.fit = fit,
                        .outlooks = g_new(struct clr_outlook, region->points->len),
                        .missing = (float)fit->needed - fit->foretold};

    for (guint i = 0; i < region->points->len; i++) {
        struct clr_law_inputs inputs = clr_region_inputs(region, i);
        const struct clr_outlook *outlook = &wish.outlooks[i];

        wish.outlooks[i] = clr_fit_outlook(fit, &inputs);
        for (size_t side = 0; side < 2; side++) {
            float lean = lean_to(&wish.outlooks[wish.closest[side]], side);

            if (lean_to(outlook, side) > lean ||
                (lean_to(outlook, side) == lean && !outlook->is_new))
                wish.closest[side] = i;
        }
    }
    return wish;
}

/* Adds what each point is worth to the laws, and returns whether they need any. */
static bool weigh_wish(const struct clr_region *region, const struct wish *wish, size_t side,
                       float *worth)
{
    const struct clr_outlook *closest[] = {&wish->outlooks[wish->closest[0]],
                                           &wish->outlooks[wish->closest[1]]};
    bool is_needy = false;

    for (guint i = 0; i < region->points->len; i++) {
        const struct clr_outlook *outlook = &wish->outlooks[i];
        float lean = fmaxf(lean_to(outlook, 0), lean_to(outlook, 1));
        bool comes_closest = false;

        if (!outlook->is_new)
            continue;
        for (size_t j = 0; j < 2; j++)
            comes_closest |= closest[j]->is_new && lean_to(outlook, j) == lean_to(closest[j], j);
        if (comes_closest)
            worth[i] += is_closest;
        else if (outlook->is_split)
            worth[i] += splits * (1 + fmaxf(0, lean_to(outlook, side)));
        else if (wish->missing > 0)
            worth[i] += lean + outlook->evidence;
        is_needy |= comes_closest || outlook->is_split || wish->missing > 0;
    }
    return is_needy;
}

static void grant_wish(const struct clr_region *region, struct wish *wish, size_t index)
{
    struct clr_law_inputs chosen = clr_region_inputs(region, index);

    if (!wish->outlooks[index].is_new)
        return;
    wish->missing -= wish->outlooks[index].evidence;
    for (guint i = 0; i < region->points->len; i++) {
        struct clr_law_inputs inputs = clr_region_inputs(region, i);

        wish->outlooks[i].is_new &= !clr_fit_sees_alike(wish->fit, &chosen, &inputs);
    }
}

/* Returns how many more runs are needed at least, and the index of the best point for the next. */
static size_t find_best(struct clr_chooser *chooser, const GArray *wishes, size_t *best)
{
    const struct clr_region *region = chooser->region;
    g_autofree float *worth = g_new0(float, region->points->len);
    size_t needed = chooser->least - MIN(chooser->runs, chooser->least);

    for (size_t i = 0; i < region->space->count; i++) {
        size_t own = weigh_axis(&chooser->axes[i], region->axes[i].values->len);

        needed = MAX(needed, own);
        for (guint j = 0; j < region->points->len; j++)
            worth[j] += chooser->axes[i].worth[region->axes[i].ranks[j]];
    }
    for (guint i = 0; i < wishes->len; i++)
        if (weigh_wish(region, &g_array_index(wishes, struct wish, i), chooser->runs % 2, worth))
            needed = MAX(needed, 1);
    *best = SIZE_MAX;
    for (guint i = 0; i < region->points->len; i++)
        if (!chooser->has_run[i] && (*best == SIZE_MAX || worth[i] > worth[*best]))
            *best = i;
    return *best == SIZE_MAX ? 0 : needed;
}

void clr_chooser_next(struct clr_chooser *chooser, const struct clr_host_model *model,
                      uint64_t least, size_t width, GArray *points)
{
    const GPtrArray *quantities = clr_host_model_quantities(model);
    g_autoptr(GArray) wishes = g_array_new(false, false, sizeof(struct wish));
    size_t needed;
    size_t best;

    g_array_set_clear_func(wishes, clear_wish);
    for (guint i = 0; i < quantities->len; i++) {
        const struct clr_fit *fit = ((const struct clr_quantity *)quantities->pdata[i])->fit;
        struct wish wish =
            fit && clr_fit_law(fit) ? wish_of(chooser->region, fit) : (struct wish){0};

        if (wish.fit)
            g_array_append_val(wishes, wish);
    }
    chooser->least = MAX(chooser->least, least);
    needed = find_best(chooser, wishes, &best);
    /* The laws are weighed anew for each round, so a large sweep takes larger rounds. */
    if (chooser->runs >= NARROW_ROUNDS_UNTIL)
        width = MAX(width, needed / 2);
    for (size_t count = 0; needed && count < width; count++) {
        take(chooser, best, points);
        for (guint i = 0; i < wishes->len; i++)
            grant_wish(chooser->region, &g_array_index(wishes, struct wish, i), best);
        needed = find_best(chooser, wishes, &best);
    }
}

static void take_point(struct clr_chooser *chooser, uint32_t point, GArray *points)
{
    for (guint i = 0; i < points->len; i++)
        if (g_array_index(points, uint32_t, i) == point)
            return;
    for (guint i = 0; i < chooser->region->points->len; i++) {
        if (clr_region_point(chooser->region, i) == point) {
            take(chooser, i, points);
            return;
        }
    }
    g_array_append_val(points, point);
}

/* `launch` is an index among the fit's launches. */
static void take_extremes(struct clr_chooser *chooser, const struct clr_fit *fit, size_t launch,
                          const GArray *candidates, GArray *points)
{
    const struct clr_readings *readings = &fit->readings;
    double ends[] = {INFINITY, -INFINITY};
    uint64_t beyond[] = {CLR_NO_POINT, CLR_NO_POINT};

    for (size_t i = launch; i < readings->list->len; i += clr_fit_launches(fit)) {
        double value = clr_law_value(clr_fit_law(fit), &clr_reading_at(readings, i)->inputs);

        ends[0] = fmin(ends[0], value);
        ends[1] = fmax(ends[1], value);
    }
    for (guint i = 0; i < candidates->len; i++) {
        uint32_t point = g_array_index(candidates, uint32_t, i);
        struct clr_law_inputs inputs = candidates == chooser->region->points
                                           ? clr_region_inputs(chooser->region, i)
                                           : clr_region_inputs_at(chooser->region, point);
        double value;

        inputs.at[CLR_LAUNCH_INPUT] = clr_reading_at(readings, launch)->inputs.at[CLR_LAUNCH_INPUT];
        value = clr_law_value(clr_fit_law(fit), &inputs);
        for (size_t side = 0; side < 2; side++) {
            if (side ? value > ends[side] : value < ends[side]) {
                ends[side] = value;
                beyond[side] = point;
            }
        }
    }
    for (size_t side = 0; side < 2; side++)
        if (beyond[side] != CLR_NO_POINT)
            take_point(chooser, (uint32_t)beyond[side], points);
}

/* A host that clamps a value does so where that is most extreme, which need not be at a corner. */
void clr_chooser_extremes(struct clr_chooser *chooser, const struct clr_host_model *model,
                          const GArray *candidates, GArray *points)
{
    const GPtrArray *quantities = clr_host_model_quantities(model);

    for (guint i = 0; i < quantities->len; i++) {
        const struct clr_fit *fit = ((const struct clr_quantity *)quantities->pdata[i])->fit;

        take_extremes(chooser, fit, 0, candidates, points);
        if (clr_fit_launches(fit) > 1)
            take_extremes(chooser, fit, clr_fit_launches(fit) - 1, candidates, points);
    }
}
