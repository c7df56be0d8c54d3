#include "tools/search/zoom.h"

#include "tools/search/features.h"
#include "tools/search/model.h"
#include "tools/search/promise.h"

#include <math.h>

enum { MAX_SAMPLES = 64, FITTING_STEPS = 12 };

static const double fine_weight = 0.05;
static const double coarse_weight = 0.3;
static const double usual_noise = 1e-10;
/* So many times the samples that would determine a parabola. */
static const double surplus = 2.5;

struct sample {
    double distance; /* from the best */
    size_t index;    /* in the history */
};

struct zoom {
    const struct clr_coordinates *coordinates;
    const struct clr_history *history;
    size_t known;
    const struct clr_trial *best;
    GArray *samples;
    uint32_t *centre, *lowest, *highest, *levels;
    double *features;
    struct clr_model *model;
};

static int compare_samples(const void *one, const void *other)
{
    double first = ((const struct sample *)one)->distance;
    double second = ((const struct sample *)other)->distance;

    return (first > second) - (first < second);
}

static const struct clr_trial *trial_of(const struct zoom *zoom, size_t sample)
{
    return clr_history_at(zoom->history, g_array_index(zoom->samples, struct sample, sample).index);
}

static double distance_of(const struct zoom *zoom, uint64_t point)
{
    double sum = 0;

    clr_levels_of(zoom->coordinates, point, zoom->levels);
    for (size_t i = 0; i < zoom->coordinates->count; i++) {
        const struct clr_coordinate *coordinate = &zoom->coordinates->items[i];
        double steps = (double)zoom->levels[i] - zoom->centre[i];

        sum += clr_is_fine(coordinate) ? pow(steps / coordinate->count, 2) : steps != 0;
    }
    return sum;
}

static void choose_samples(struct zoom *zoom, size_t fine)
{
    size_t wanted = (size_t)fmin(surplus * (double)((fine + 1) * (fine + 2)) / 2 + 1, MAX_SAMPLES);

    for (size_t i = 0; i < zoom->known; i++) {
        const struct clr_trial *trial = clr_history_at(zoom->history, i);
        struct sample sample = {.distance = distance_of(zoom, trial->point), .index = i};

        if (isfinite(trial->cost))
            g_array_append_val(zoom->samples, sample);
    }
    g_array_sort(zoom->samples, compare_samples);
    g_array_set_size(zoom->samples, (guint)MIN(zoom->samples->len, wanted));
}

static void find_box(struct zoom *zoom)
{
    for (size_t i = 0; i < zoom->coordinates->count; i++) {
        const struct clr_coordinate *coordinate = &zoom->coordinates->items[i];
        double centre = zoom->centre[i];
        double reach = 0;

        for (guint j = 0; clr_is_fine(coordinate) && j < zoom->samples->len; j++) {
            clr_levels_of(zoom->coordinates, trial_of(zoom, j)->point, zoom->levels);
            reach = fmax(reach, fmax(fabs(zoom->levels[i] - centre), 2));
        }
        zoom->lowest[i] = (uint32_t)fmax(centre - reach, 0);
        zoom->highest[i] = (uint32_t)fmin(centre + reach, coordinate->count - 1);
    }
}

static const double *features_at(const struct zoom *zoom, const uint32_t *levels)
{
    for (size_t i = 0; i < zoom->coordinates->count; i++)
        zoom->features[i] = levels[i] / fmax(zoom->highest[i] - zoom->lowest[i], 1);
    return zoom->features;
}

static const double *features_of(const struct zoom *zoom, uint64_t point)
{
    clr_levels_of(zoom->coordinates, point, zoom->levels);
    return features_at(zoom, zoom->levels);
}

/* Models the costs to that power, with 0 for the best. Returns how likely that makes the costs. */
static double fit(struct zoom *zoom, double power, size_t room)
{
    g_autofree double *weights = g_new(double, zoom->coordinates->count);
    double scale = G_MINDOUBLE;
    double stretch = 0;

    for (size_t i = 0; i < zoom->coordinates->count; i++)
        weights[i] = clr_is_fine(&zoom->coordinates->items[i]) ? fine_weight : coarse_weight;
    clr_model_free(zoom->model);
    zoom->model =
        clr_model_new(zoom->coordinates->count, weights, usual_noise, zoom->samples->len + room);
    for (guint i = 0; i < zoom->samples->len; i++)
        scale = fmax(scale, fabs(trial_of(zoom, i)->cost));
    for (guint i = 0; i < zoom->samples->len; i++) {
        double cost = trial_of(zoom, i)->cost / scale;

        clr_model_add(zoom->model, features_of(zoom, trial_of(zoom, i)->point),
                      pow(cost, power) - pow(zoom->best->cost / scale, power));
        stretch += log(power * pow(cost, power - 1));
    }
    return clr_model_fit(zoom->model, FITTING_STEPS) + stretch;
}

static double score(void *context, const uint32_t *levels)
{
    struct zoom *zoom = context;

    return clr_log_improvement(clr_model_predict(zoom->model, features_at(zoom, levels)), 0);
}

/* A distance from observations has a sharp tip, and its square a smooth one. Points that are yet
 * to run count with their predictions, so that the next one keeps away from them. */
static uint64_t propose(struct zoom *zoom, GRand *random)
{
    size_t count = clr_history_count(zoom->history);
    size_t pending = MIN(count - zoom->known, MAX_SAMPLES);
    double squared = zoom->best->cost > 0 ? fit(zoom, 2, pending) : -INFINITY;

    if (fit(zoom, 1, pending) < squared)
        fit(zoom, 2, pending);
    for (size_t i = count - pending; i < count; i++) {
        const double *features = features_of(zoom, clr_history_at(zoom->history, i)->point);

        clr_model_add(zoom->model, features,
                      fmax(clr_model_predict(zoom->model, features).mean, 0));
        clr_model_fit(zoom->model, 0);
    }
    return clr_most_promising(&(struct clr_promise_search){.coordinates = zoom->coordinates,
                                                           .history = zoom->history,
                                                           .random = random,
                                                           .score = score,
                                                           .context = zoom,
                                                           .starts = &zoom->best->point,
                                                           .start_count = 1,
                                                           .lowest = zoom->lowest,
                                                           .highest = zoom->highest});
}

uint64_t clr_zoom_in(const struct clr_coordinates *coordinates, const struct clr_history *history,
                     size_t known, GRand *random)
{
    size_t count = coordinates->count;
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(struct sample));
    g_autofree uint32_t *levels = g_new0(uint32_t, 4 * count);
    g_autofree double *features = g_new(double, count);
    struct zoom zoom = {.coordinates = coordinates,
                        .history = history,
                        .known = known,
                        .best = clr_history_best(history),
                        .samples = samples,
                        .levels = levels,
                        .centre = levels + count,
                        .lowest = levels + 2 * count,
                        .highest = levels + 3 * count,
                        .features = features};
    size_t fine = 0;
    uint64_t point;

    for (size_t i = 0; i < count; i++)
        if (clr_is_fine(&coordinates->items[i]))
            fine++;
    if (!fine || !zoom.best || !isfinite(zoom.best->cost))
        return CLR_NO_POINT;
    clr_levels_of(coordinates, zoom.best->point, zoom.centre);
    choose_samples(&zoom, fine);
    if (samples->len < fine + 2)
        return CLR_NO_POINT;
    find_box(&zoom);
    point = propose(&zoom, random);
    clr_model_free(zoom.model);
    return point;
}
