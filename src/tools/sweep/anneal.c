/* Simulated annealing over the grid. It visits no point twice. */
#include "tools/sweep/search_method.h"

#include <math.h>

enum { MAX_TRIES = 64 };

static const double last_temperature = 0.01;
/* After this share of the steps, it only descends from the best point. */
static const double wandering = 0.7;

struct place {
    uint64_t point;
    double cost;
};

struct anneal {
    const struct clr_space *space;
    uint64_t steps, step;

    GRand *random;
    GHashTable *costs; /* by point */
    GHashTable *visited;
    struct place current, best;
    uint64_t proposed;
    double usual_change; /* between neighbours */
};

static void *start(const struct clr_search_problem *problem, uint64_t *count)
{
    struct anneal anneal = {
        .space = problem->space,
        .steps = problem->budget,
        .random = g_rand_new_with_seed(problem->seed),
        .costs = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .visited = g_hash_table_new(NULL, NULL),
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
    g_hash_table_unref(anneal->costs);
    g_hash_table_unref(anneal->visited);
    g_free(anneal);
}

static void tell(void *state, uint64_t point, double cost)
{
    g_hash_table_insert(((struct anneal *)state)->costs, GSIZE_TO_POINTER(point),
                        g_memdup2(&cost, sizeof cost));
}

static double temperature(const struct anneal *anneal)
{
    return pow(last_temperature, (double)anneal->step / (double)anneal->steps);
}

static void accept_or_reject(struct anneal *anneal)
{
    const double *cost = g_hash_table_lookup(anneal->costs, GSIZE_TO_POINTER(anneal->proposed));
    struct place tried = {.point = anneal->proposed, .cost = cost ? *cost : INFINITY};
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
    return point != CLR_NO_POINT &&
           !g_hash_table_contains(anneal->visited, GSIZE_TO_POINTER(point));
}

static uint64_t ask(void *state)
{
    struct anneal *anneal = state;
    uint64_t points = anneal->space->points;
    uint64_t point = CLR_NO_POINT;

    if (anneal->step++)
        accept_or_reject(anneal);
    for (unsigned tries = 0;
         tries < MAX_TRIES && anneal->current.point != CLR_NO_POINT && !is_new(anneal, point);
         tries++)
        point = neighbour(anneal, tries);
    if (!is_new(anneal, point))
        point = (uint64_t)g_rand_int_range(anneal->random, 0, (gint32)points);
    while (!is_new(anneal, point))
        point = (point + 1) % points;
    g_hash_table_add(anneal->visited, GSIZE_TO_POINTER(point));
    anneal->proposed = point;
    return point;
}

const struct clr_search_method clr_anneal_search = {
    .learns = true, .start = start, .finish = finish, .ask = ask, .tell = tell};
