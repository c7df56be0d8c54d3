/* Bayesian optimization: a model learns from the trials so far, and the next point is the one that
 * it expects to improve most on the best. */
#include "tools/search/features.h"
#include "tools/search/method.h"
#include "tools/search/model.h"
#include "tools/search/promise.h"
#include "tools/search/zoom.h"

#include <math.h>

/* The model's time grows with the cube of its samples, so it takes only some of a long history. */
enum { MAX_SAMPLES = 160, MAX_PENDING = 64 };
enum { FITTING_STEPS = 8, STARTS = 3, MAX_FIRST_POINTS = 10 };

static const double position_weight = 1.5;
static const double identity_weight = 0.2;
static const double alignment_weight = 0.5;
static const double usual_noise = 1e-3;
/* The cost that this share of the samples beats is halfway to a failure, as the model sees it. */
static const double middling_share = 0.25;

struct bayes {
    const struct clr_search_problem *problem;
    struct clr_coordinates coordinates;
    GArray *features;
    GRand *random;
    struct clr_model *model;
    size_t next_fit; /* At this many trials, the model's weights are learnt again. */

    uint64_t starts[STARTS]; /* the best points */
    uint32_t *levels;        /* room for one point's */
    double *values;          /* room for one point's features */
};

static double usual_weight(enum clr_feature_kind kind)
{
    if (kind == CLR_FEATURE_IDENTITY)
        return identity_weight;
    return kind == CLR_FEATURE_ALIGNMENT ? alignment_weight : position_weight;
}

static void *start(const struct clr_search_problem *problem, uint64_t *count)
{
    struct bayes *bayes = g_new0(struct bayes, 1);

    bayes->problem = problem;
    bayes->random = g_rand_new_with_seed(problem->seed);
    clr_coordinates_make(&bayes->coordinates, problem->space);
    bayes->features = clr_features_new(&bayes->coordinates);
    bayes->levels = g_new(uint32_t, bayes->coordinates.count);
    bayes->values = g_new(double, bayes->features->len);
    for (guint i = 0; i < bayes->features->len; i++)
        bayes->values[i] = usual_weight(g_array_index(bayes->features, struct clr_feature, i).kind);
    bayes->model =
        clr_model_new(bayes->features->len, bayes->values, usual_noise, MAX_SAMPLES + MAX_PENDING);
    *count = problem->budget;
    return bayes;
}

static void finish(void *state)
{
    struct bayes *bayes = state;

    clr_model_free(bayes->model);
    g_free(bayes->values);
    g_free(bayes->levels);
    g_array_unref(bayes->features);
    clr_coordinates_clear(&bayes->coordinates);
    g_rand_free(bayes->random);
    g_free(bayes);
}

static const double *features_of(const struct bayes *bayes, uint64_t point)
{
    clr_levels_of(&bayes->coordinates, point, bayes->levels);
    clr_features_at(bayes->features, bayes->levels, bayes->values);
    return bayes->values;
}

static int compare_costs(const void *one, const void *other)
{
    double first = (*(const struct clr_trial *const *)one)->cost;
    double second = (*(const struct clr_trial *const *)other)->cost;

    return (first > second) - (first < second);
}

/* Returns trials, the best first. Of too many, it takes the best, the latest, which keep the search
 * from going back to where it has just been, and some of each quality. */
static GPtrArray *choose_samples(const struct clr_history *history)
{
    size_t count = clr_history_count(history);
    const struct clr_trial *latest = clr_history_at(history, count - MIN(count, MAX_SAMPLES / 4));
    g_autoptr(GPtrArray) all = g_ptr_array_sized_new((guint)count);
    GPtrArray *chosen = g_ptr_array_new();
    size_t others = MAX_SAMPLES / 4;

    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(all, clr_history_at(history, i));
    g_ptr_array_sort(all, compare_costs);
    for (size_t i = 0; i < count && chosen->len < MAX_SAMPLES; i++)
        if (count <= MAX_SAMPLES || i < MAX_SAMPLES / 2 ||
            (const struct clr_trial *)all->pdata[i] >= latest || i * others % count < others)
            g_ptr_array_add(chosen, all->pdata[i]);
    return chosen;
}

static double cost_at(const GPtrArray *samples, size_t index)
{
    return ((const struct clr_trial *)samples->pdata[index])->cost;
}

/* How far a middling sample is from the best, or 0 if all that have not failed are equal. */
static double middling_gap(const GPtrArray *samples)
{
    size_t finite = 0;
    double gap = 0;

    while (finite < samples->len && isfinite(cost_at(samples, finite) - cost_at(samples, 0)))
        finite++;
    for (size_t i = (size_t)((double)finite * middling_share); i < finite && gap == 0; i++)
        gap = cost_at(samples, i) - cost_at(samples, 0);
    return gap;
}

/* The model gets 0 for the best cost, and up to 1 for the worst and for failures. So it spends
 * itself on the differences between good points, whatever the goal's unit and outliers are. */
static bool learn(struct bayes *bayes)
{
    size_t count = clr_history_count(bayes->problem->history);
    g_autoptr(GPtrArray) samples = choose_samples(bayes->problem->history);
    double middling = middling_gap(samples);
    bool is_due = count >= bayes->next_fit;

    if (middling == 0)
        return false;
    clr_model_empty(bayes->model);
    for (guint i = 0; i < samples->len; i++) {
        const struct clr_trial *trial = samples->pdata[i];

        clr_model_add(bayes->model, features_of(bayes, trial->point),
                      1 - 1 / (1 + (trial->cost - cost_at(samples, 0)) / middling));
        if (i < STARTS)
            bayes->starts[i] = trial->point;
    }
    if (is_due)
        bayes->next_fit = count + 1 + count / 16;
    clr_model_fit(bayes->model, is_due ? FITTING_STEPS : 0);
    return true;
}

static double score(void *context, const uint32_t *levels)
{
    struct bayes *bayes = context;

    clr_features_at(bayes->features, levels, bayes->values);
    return clr_log_improvement(clr_model_predict(bayes->model, bayes->values), 0);
}

/* Zooming takes two points of three, and fewer once it has stopped paying. */
static bool is_turn_to_zoom(const struct bayes *bayes)
{
    const struct clr_history *history = bayes->problem->history;
    size_t count = clr_history_count(history);
    size_t idle = count - (size_t)(clr_history_best(history) - clr_history_at(history, 0));

    return idle < 4 + 4 * bayes->coordinates.count ? count % 3 != 0 : count % 4 == 0;
}

static uint64_t choose_point(struct bayes *bayes, size_t known)
{
    const struct clr_history *history = bayes->problem->history;
    uint64_t point = is_turn_to_zoom(bayes)
                         ? clr_zoom_in(&bayes->coordinates, history, known, bayes->random)
                         : CLR_NO_POINT;

    if (point != CLR_NO_POINT)
        return point;
    return clr_most_promising(&(struct clr_promise_search){.coordinates = &bayes->coordinates,
                                                           .history = history,
                                                           .random = bayes->random,
                                                           .score = score,
                                                           .context = bayes,
                                                           .starts = bayes->starts,
                                                           .start_count = STARTS});
}

/* A point that is yet to run counts with its prediction, so that the next one keeps away from it.
 */
static void expect(struct bayes *bayes, uint64_t point)
{
    const double *features = features_of(bayes, point);

    clr_model_add(bayes->model, features, fmax(clr_model_predict(bayes->model, features).mean, 0));
    clr_model_fit(bayes->model, 0);
}

static void propose(void *state)
{
    struct bayes *bayes = state;
    const struct clr_search_problem *problem = bayes->problem;
    size_t known = clr_history_count(problem->history);
    size_t first = MIN(bayes->coordinates.count + 4, MAX_FIRST_POINTS);
    bool has_model = known >= first && bayes->coordinates.count && learn(bayes);
    size_t count = MAX(problem->at_once, first - MIN(known, first));

    count = MIN(count, problem->space->points - known);
    for (size_t i = 0; i < count; i++) {
        uint64_t point = has_model ? choose_point(bayes, known) : CLR_NO_POINT;

        if (point == CLR_NO_POINT)
            point = clr_untried_point(problem->history, bayes->random, problem->space->points);
        clr_history_add(problem->history, point);
        if (has_model && i + 1 < count && i < MAX_PENDING)
            expect(bayes, point);
    }
}

const struct clr_search_method clr_bayes_search = {
    .learns = true, .start = start, .finish = finish, .propose = propose};
