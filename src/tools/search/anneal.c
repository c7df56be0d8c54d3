/* Simulated annealing over the grid. It visits no point twice. */
#include "tools/search/method.h"

#include <math.h>

enum { MAX_TRIES = 64 };

static const double last_temperature = 0.01;
/* After this share of the steps, it only descends from the best point. */
static const double wandering = 0.7;

struct anneal {
    const struct clr_space *space;
    uint64_t steps, step;

    GRand *random;
    struct clr_history *history;
    struct clr_trial current, best;
    double usual_change; /* between neighbours */
};

static void *start(const struct clr_search_problem *problem, uint64_t *count)
{
    struct anneal anneal = {
        .space = problem->space,
        .steps = problem->budget - clr_history_count(problem->history),
        .random = g_rand_new_with_seed(problem->seed),
        .history = problem->history,
        .current = {.point = CLR_NO_POINT, .cost = INFINITY},
        .best = {.point = CLR_NO_POINT, .cost = INFINITY},
    };

    *count = problem->budget;
    return g_memdup2(&anneal, sizeof anneal);
}

static void finish(void *state)
{
    struct anneal *anneal = state;

    g_rand_free(anneal->random);
    g_free(anneal);
}

static double temperature(const struct anneal *anneal)
{
    return pow(last_temperature, (double)anneal->step / (double)anneal->steps);
}

static void accept_or_reject(struct anneal *anneal)
{
    struct clr_trial tried =
        *clr_history_at(anneal->history, clr_history_count(anneal->history) - 1);
    double change = tried.cost - anneal->current.cost;
    double luck = g_rand_double(anneal->random);

    if (isfinite(change))
        anneal->usual_change = (anneal->usual_change + fabs(change)) / 2;
    if (tried.cost < anneal->best.cost)
        anneal->best = tried;
    if (change <= 0 || luck < exp(-change / (anneal->usual_change * temperature(anneal))))
        anneal->current = tried;
    if ((double)anneal->step >= wandering * (double)anneal->steps)
        anneal->current = anneal->best;
}

/* Steps shrink as it cools, and grow again where all around has been seen. */
static uint64_t neighbour(struct anneal *anneal, unsigned tries)
{
    const struct clr_space *space = anneal->space;
    uint64_t cell = clr_space_cell(space, anneal->current.point);

    for (unsigned moves = 0; moves <= tries / 8; moves++) {
        size_t axis = (size_t)g_rand_int_range(anneal->random, 0, (gint32)space->count);
        int64_t count = (int64_t)space->dimensions[axis].axis.count;
        int64_t index = (int64_t)clr_space_index(space, axis, cell);
        double reach = (double)count * temperature(anneal) / 2 + 1 + tries / 4.0;
        int64_t step = (int64_t)exp(g_rand_double(anneal->random) * log(reach + 1));
        int64_t to = index + (g_rand_boolean(anneal->random) ? step : -step);

        cell += (uint64_t)(CLAMP(to, 0, count - 1) - index) * space->dimensions[axis].cell_stride;
    }
    return clr_space_point(space, cell);
}

static bool is_new(const struct anneal *anneal, uint64_t point)
{
    return point != CLR_NO_POINT && !clr_history_find(anneal->history, point);
}

static void propose(void *state)
{
    struct anneal *anneal = state;
    uint64_t point = CLR_NO_POINT;

    if (anneal->step++)
        accept_or_reject(anneal);
    else if (clr_history_best(anneal->history))
        anneal->current = anneal->best = *clr_history_best(anneal->history);
    for (unsigned tries = 0;
         tries < MAX_TRIES && anneal->current.point != CLR_NO_POINT && !is_new(anneal, point);
         tries++)
        point = neighbour(anneal, tries);
    if (!is_new(anneal, point))
        point = clr_untried_point(anneal->history, anneal->random, anneal->space->points);
    clr_history_add(anneal->history, point);
}

const struct clr_search_method clr_anneal_search = {
    .learns = true, .is_serial = true, .start = start, .finish = finish, .propose = propose};
