/* CMA-ES: each generation is drawn from a normal distribution, which then moves towards the better
 * half, and stretches along the valley that they lie in. The constants are those of Hansen's
 * tutorial, "The CMA Evolution Strategy". The Cholesky factor stands in for the root of the
 * covariance. Each coordinate goes from 0 to 1, and a sample runs as the nearest point. */
#include "tools/search/cholesky.h"
#include "tools/search/coordinates.h"
#include "tools/search/method.h"

#include <math.h>

enum { MIN_POPULATION = 8, MAX_POPULATION = 4096, MAX_DRAWS = 32, MAX_IDLE_GENERATIONS = 8 };

static const double first_spread = 0.3;

struct sample {
    double cost;
    uint64_t point;  /* CLR_NO_POINT if the sweep has none there */
    double distance; /* by which it lies outside the space */
    double *step;    /* from the mean, in units of the spread */
};

struct cmaes {
    const struct clr_search_problem *problem;
    struct clr_coordinates coordinates;
    GRand *random;
    size_t size, population;
    unsigned generation; /* since the last start */

    double spread;
    double *mean, *spread_path, *shape_path; /* `size` numbers each */
    double *covariance, *factor;             /* as in cholesky.h */
    struct sample *samples;
    double *steps; /* of all samples */
    uint32_t *levels;
};

/* A large budget gets large generations, which batch well and see past local minima. */
static size_t population_for(const struct clr_search_problem *problem, size_t size)
{
    size_t least = MAX(4 + (size_t)(3 * log((double)size + 1)), MIN_POPULATION);
    size_t affordable = problem->budget / (20 * (size + 1));

    return MIN(MAX(MAX(least, problem->at_once), affordable), MAX_POPULATION);
}

static void *start(const struct clr_search_problem *problem, uint64_t *count)
{
    struct cmaes *cmaes = g_new0(struct cmaes, 1);
    size_t size;

    cmaes->problem = problem;
    cmaes->random = g_rand_new_with_seed(problem->seed);
    clr_coordinates_make(&cmaes->coordinates, problem->space);
    size = cmaes->size = cmaes->coordinates.count;
    cmaes->population = population_for(problem, size);
    cmaes->mean = g_new(double, size);
    cmaes->spread_path = g_new(double, size);
    cmaes->shape_path = g_new(double, size);
    cmaes->covariance = g_malloc0_n(size * size, sizeof(double));
    cmaes->factor = g_malloc0_n(size * size, sizeof(double));
    cmaes->samples = g_new(struct sample, cmaes->population);
    cmaes->steps = g_malloc0_n(cmaes->population * size, sizeof(double));
    cmaes->levels = g_new(uint32_t, size);
    *count = problem->budget;
    return cmaes;
}

static void finish(void *state)
{
    struct cmaes *cmaes = state;

    g_free(cmaes->levels);
    g_free(cmaes->steps);
    g_free(cmaes->samples);
    g_free(cmaes->factor);
    g_free(cmaes->covariance);
    g_free(cmaes->shape_path);
    g_free(cmaes->spread_path);
    g_free(cmaes->mean);
    clr_coordinates_clear(&cmaes->coordinates);
    g_rand_free(cmaes->random);
    g_free(cmaes);
}

/* Starts around a point, or with CLR_NO_POINT around the middle. */
static void start_at(struct cmaes *cmaes, uint64_t point)
{
    size_t size = cmaes->size;

    if (point != CLR_NO_POINT)
        clr_levels_of(&cmaes->coordinates, point, cmaes->levels);
    for (size_t i = 0; i < size; i++) {
        double count = cmaes->coordinates.items[i].count;

        cmaes->mean[i] = point == CLR_NO_POINT ? 0.5 : (cmaes->levels[i] + 0.5) / count;
        cmaes->spread_path[i] = cmaes->shape_path[i] = 0;
        for (size_t j = 0; j < size; j++)
            cmaes->covariance[i * size + j] = cmaes->factor[i * size + j] = i == j;
    }
    cmaes->spread = first_spread;
    cmaes->generation = 0;
}

static double normal_deviate(GRand *random)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));

    return radius * cos(2 * G_PI * g_rand_double(random));
}

static void draw(struct cmaes *cmaes, struct sample *sample)
{
    size_t size = cmaes->size;

    memset(sample->step, 0, size * sizeof *sample->step);
    sample->distance = 0;
    for (size_t j = 0; j < size; j++) {
        double deviate = normal_deviate(cmaes->random);
        double count = cmaes->coordinates.items[j].count;
        double place;

        for (size_t i = j; i < size; i++)
            sample->step[i] += cmaes->factor[j * size + i] * deviate;
        place = cmaes->mean[j] + cmaes->spread * sample->step[j];
        sample->distance += fabs(place - CLAMP(place, 0, 1));
        cmaes->levels[j] = (uint32_t)CLAMP(place * count, 0, count - 1);
    }
    sample->point = clr_point_with(&cmaes->coordinates, cmaes->levels);
}

/* Returns whether any of its points is new. */
static bool draw_generation(struct cmaes *cmaes)
{
    struct clr_history *history = cmaes->problem->history;
    size_t before = clr_history_count(history);

    for (size_t i = 0; i < cmaes->population; i++) {
        struct sample *sample = &cmaes->samples[i];

        sample->step = cmaes->steps + i * cmaes->size;
        for (unsigned draws = 0; draws < MAX_DRAWS; draws++) {
            draw(cmaes, sample);
            if (sample->point != CLR_NO_POINT && sample->distance == 0)
                break;
        }
        if (sample->point != CLR_NO_POINT && !clr_history_find(history, sample->point))
            clr_history_add(history, sample->point);
    }
    cmaes->generation++;
    return clr_history_count(history) > before;
}

/* Equal samples keep the order in which they were drawn. */
static int compare_samples(const void *one, const void *other)
{
    const struct sample *first = one;
    const struct sample *second = other;

    if (first->cost != second->cost)
        return first->cost < second->cost ? -1 : 1;
    if (first->distance != second->distance)
        return first->distance < second->distance ? -1 : 1;
    return (first->step > second->step) - (first->step < second->step);
}

/* Puts the best first, and fills in the weights of the better half. Returns how many equal weights
 * those are worth. */
static double rank_samples(struct cmaes *cmaes, double *weights)
{
    size_t parents = cmaes->population / 2;
    double sum = 0;

    for (size_t i = 0; i < cmaes->population; i++) {
        const struct clr_trial *trial =
            clr_history_find(cmaes->problem->history, cmaes->samples[i].point);

        cmaes->samples[i].cost = trial ? trial->cost : INFINITY;
    }
    qsort(cmaes->samples, cmaes->population, sizeof *cmaes->samples, compare_samples);
    for (size_t i = 0; i < parents; i++) {
        weights[i] = log(((double)parents + 0.5) / (double)(i + 1));
        sum += weights[i];
    }
    for (size_t i = 0; i < parents; i++)
        weights[i] /= sum;
    return 1 / clr_dot(weights, weights, parents);
}

/* The spread grows while the mean's moves add up, and shrinks while they cancel. Returns whether
 * they add up so fast that the shape should not follow them yet. Uses up `move`. */
static bool adapt_spread(struct cmaes *cmaes, double *move, double worth)
{
    double size = (double)cmaes->size;
    double rate = (worth + 2) / (size + worth + 5);
    double damping = 1 + rate + 2 * fmax(0, sqrt((worth - 1) / (size + 1)) - 1);
    double expected = sqrt(size) * (1 - 1 / (4 * size) + 1 / (21 * size * size));
    double length;

    clr_cholesky_solve(cmaes->factor, cmaes->size, move);
    for (size_t i = 0; i < cmaes->size; i++)
        cmaes->spread_path[i] =
            (1 - rate) * cmaes->spread_path[i] + sqrt(rate * (2 - rate) * worth) * move[i];
    length = sqrt(clr_dot(cmaes->spread_path, cmaes->spread_path, cmaes->size)) / expected;
    cmaes->spread *= exp(fmin(rate / damping * (length - 1), 1));
    return length / sqrt(1 - pow(1 - rate, 2.0 * cmaes->generation)) >= 1.4 + 2 / (size + 1);
}

static void adapt_shape(struct cmaes *cmaes, const double *move, const double *weights,
                        double worth, bool is_rushing)
{
    size_t size = cmaes->size;
    double count = (double)size;
    double rate = (4 + worth / count) / (count + 4 + 2 * worth / count);
    double by_path = 2 / (pow(count + 1.3, 2) + worth);
    double by_parents =
        fmin(1 - by_path, 2 * (worth - 1.75 + 1 / worth) / (pow(count + 2, 2) + worth));
    double kept = 1 - by_path - by_parents + (is_rushing ? by_path * rate * (2 - rate) : 0);
    double *path = cmaes->shape_path;

    for (size_t i = 0; i < size; i++)
        path[i] =
            (1 - rate) * path[i] + (is_rushing ? 0 : sqrt(rate * (2 - rate) * worth) * move[i]);
    for (size_t j = 0; j < size; j++)
        for (size_t i = j; i < size; i++) {
            double *entry = &cmaes->covariance[j * size + i];

            *entry = kept * *entry + by_path * path[i] * path[j];
            for (size_t k = 0; k < cmaes->population / 2; k++)
                *entry +=
                    by_parents * weights[k] * cmaes->samples[k].step[i] * cmaes->samples[k].step[j];
        }
}

/* Returns false if the generation has shown no way on, or the distribution has degenerated. */
static bool learn(struct cmaes *cmaes)
{
    size_t size = cmaes->size;
    g_autofree double *weights = g_new(double, cmaes->population / 2);
    g_autofree double *move = g_new0(double, size);
    g_autofree double *whitened = g_new(double, size);
    double worth = rank_samples(cmaes, weights);

    if (cmaes->samples[0].cost == cmaes->samples[cmaes->population - 1].cost)
        return false;
    for (size_t i = 0; i < size; i++) {
        for (size_t k = 0; k < cmaes->population / 2; k++)
            move[i] += weights[k] * cmaes->samples[k].step[i];
        cmaes->mean[i] = CLAMP(cmaes->mean[i] + cmaes->spread * move[i], 0, 1);
        whitened[i] = move[i];
    }
    adapt_shape(cmaes, move, weights, worth, adapt_spread(cmaes, whitened, worth));
    memcpy(cmaes->factor, cmaes->covariance, size * size * sizeof(double));
    return cmaes->spread < 1e6 && clr_cholesky_factor(cmaes->factor, size);
}

/* Once it finds no new points, it starts again somewhere else. */
static void propose(void *state)
{
    struct cmaes *cmaes = state;
    struct clr_history *history = cmaes->problem->history;
    uint64_t points = cmaes->problem->space->points;
    uint64_t point;

    if (cmaes->size && !cmaes->generation) {
        const struct clr_trial *best = clr_history_best(history);

        start_at(cmaes, best ? best->point : CLR_NO_POINT);
        if (draw_generation(cmaes))
            return;
    }
    for (unsigned idle = 0; cmaes->size && idle < MAX_IDLE_GENERATIONS && learn(cmaes); idle++)
        if (draw_generation(cmaes))
            return;
    point = clr_untried_point(history, cmaes->random, points);
    clr_history_add(history, point);
    if (cmaes->size) {
        start_at(cmaes, point);
        draw_generation(cmaes);
    }
}

const struct clr_search_method clr_cmaes_search = {
    .learns = true, .start = start, .finish = finish, .propose = propose};
