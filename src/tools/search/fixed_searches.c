/* The searches that know their points from the start. Both give them in the order of their
 * positions: see points/space.h. */
#include "tools/search/method.h"

struct walk {
    const struct clr_space *space;
    uint64_t next;  /* a point, a position, or an index into `chosen` */
    GArray *chosen; /* the sorted positions of a random search */
};

static void finish(void *state)
{
    g_clear_pointer(&((struct walk *)state)->chosen, g_array_unref);
    g_free(state);
}

static void *start_grid(const struct clr_search_problem *problem, uint64_t *count)
{
    struct walk walk = {.space = problem->space,
                        .next = problem->space->reordered ? 0 : problem->range.begin};

    *count = problem->range.end - problem->range.begin;
    return g_memdup2(&walk, sizeof walk);
}

static uint64_t ask_grid(void *state)
{
    struct walk *walk = state;

    return walk->space->reordered ? clr_space_point_at(walk->space, walk->next++) : walk->next++;
}

const struct clr_search_method clr_grid_search = {
    .takes_first_points = true, .start = start_grid, .finish = finish, .ask = ask_grid};

/* The point that has this number among those that are not inherited. */
static uint64_t skip_inherited(const struct clr_history *inherited, uint64_t number)
{
    size_t below = 0;

    for (size_t above = clr_history_count(inherited); below < above;) {
        size_t middle = (below + above) / 2;

        if (clr_history_at(inherited, middle)->point - middle <= number)
            below = middle + 1;
        else
            above = middle;
    }
    return number + below;
}

/* Floyd's sampling. It covers the whole sweep, so that shards agree. */
static void *start_random(const struct clr_search_problem *problem, uint64_t *count)
{
    const struct clr_space *space = problem->space;
    size_t inherited = clr_history_count(problem->history);
    struct walk walk = {.space = space, .chosen = g_array_new(false, false, sizeof(uint64_t))};
    g_autoptr(GRand) random = g_rand_new_with_seed(problem->seed);
    g_autoptr(GHashTable) points = g_hash_table_new(NULL, NULL);

    for (uint64_t last = space->points - problem->budget; last < space->points - inherited;
         last++) {
        uint64_t point = (uint64_t)g_rand_int_range(random, 0, (gint32)last + 1);

        if (g_hash_table_contains(points, GSIZE_TO_POINTER(point)))
            point = last;
        g_hash_table_add(points, GSIZE_TO_POINTER(point));
        point = skip_inherited(problem->history, point);
        if (point >= problem->range.begin && point < problem->range.end)
            g_array_append_vals(walk.chosen, &(uint64_t){clr_space_position(space, point)}, 1);
    }
    g_array_sort(walk.chosen, clr_compare_uint64);
    *count = inherited + walk.chosen->len;
    return g_memdup2(&walk, sizeof walk);
}

static uint64_t ask_random(void *state)
{
    struct walk *walk = state;

    return clr_space_point_at(walk->space, g_array_index(walk->chosen, uint64_t, walk->next++));
}

static bool is_chosen(void *state, uint64_t point)
{
    struct walk *walk = state;

    return g_array_binary_search(walk->chosen, &(uint64_t){clr_space_position(walk->space, point)},
                                 clr_compare_uint64, NULL);
}

const struct clr_search_method clr_random_search = {
    .start = start_random, .finish = finish, .ask = ask_random, .may_choose = is_chosen};
