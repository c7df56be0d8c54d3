#include "tools/search/promise.h"

#include <math.h>

enum { RANDOM_POINTS = 200, LEADERS = 3, MAX_ROUNDS = 8, NEIGHBOURS = 48, SMALL_AXIS = 16 };
enum { LINE_STEPS = 8 };

struct candidate {
    uint64_t point;
    double score;
    bool is_explored; /* Its neighbours have been scored. */
};

struct climb {
    const struct clr_promise_search *search;
    GHashTable *scored; /* a set of points */
    uint32_t *levels, *start;
    struct candidate leaders[LEADERS]; /* the best first */
};

static void consider(struct climb *climb, uint64_t point)
{
    const struct clr_promise_search *search = climb->search;
    struct candidate candidate = {.point = point};

    if (point == CLR_NO_POINT || clr_history_find(search->history, point) ||
        !g_hash_table_add(climb->scored, GSIZE_TO_POINTER(point)))
        return;
    clr_levels_of(search->coordinates, point, climb->levels);
    candidate.score = search->score(search->context, climb->levels);
    for (struct candidate *leader = climb->leaders; leader < climb->leaders + LEADERS; leader++) {
        struct candidate displaced = *leader;

        if (candidate.score > leader->score) {
            *leader = candidate;
            candidate = displaced;
        }
    }
}

static gint32 lowest_of(const struct clr_promise_search *search, size_t coordinate)
{
    return search->lowest ? (gint32)search->lowest[coordinate] : 0;
}

static gint32 highest_of(const struct clr_promise_search *search, size_t coordinate)
{
    return (gint32)(search->highest ? search->highest[coordinate]
                                    : search->coordinates->items[coordinate].count - 1);
}

static uint32_t random_level(const struct clr_promise_search *search, size_t coordinate)
{
    return (uint32_t)g_rand_int_range(search->random, lowest_of(search, coordinate),
                                      highest_of(search, coordinate) + 1);
}

/* On a long axis, steps of each order of magnitude are equally likely. */
static uint32_t another_level(const struct clr_promise_search *search, size_t coordinate,
                              uint32_t level)
{
    double lowest = lowest_of(search, coordinate);
    double highest = highest_of(search, coordinate);
    double step;

    if (!search->coordinates->items[coordinate].is_ordered || highest - lowest < SMALL_AXIS)
        return random_level(search, coordinate);
    step = floor(pow(highest - lowest, g_rand_double(search->random)));
    step = g_rand_boolean(search->random) ? step : -step;
    return (uint32_t)CLAMP(level + step, lowest, highest);
}

/* A --where often lets one value change only together with another, so up to three change. */
static void explore(struct climb *climb, uint64_t point)
{
    const struct clr_promise_search *search = climb->search;
    size_t count = search->coordinates->count;

    clr_levels_of(search->coordinates, point, climb->start);
    for (size_t i = 0; i < NEIGHBOURS + 4 * count; i++) {
        size_t changes = i < 4 * count ? 1 : 2 + i % 2;

        memcpy(climb->levels, climb->start, count * sizeof *climb->levels);
        for (size_t change = 0; change < changes; change++) {
            size_t moved =
                change ? (size_t)g_rand_int_range(search->random, 0, (gint32)count) : i % count;

            climb->levels[moved] = another_level(search, moved, climb->start[moved]);
        }
        consider(climb, clr_point_with(search->coordinates, climb->levels));
    }
}

/* In a narrow valley only a move along it gains, and the line through two good points shows it. */
static void follow_line(struct climb *climb, uint64_t point, uint64_t other)
{
    const struct clr_promise_search *search = climb->search;

    clr_levels_of(search->coordinates, point, climb->start);
    for (size_t step = 0; step < LINE_STEPS; step++) {
        double share = g_rand_double_range(search->random, -1.5, 1);

        clr_levels_of(search->coordinates, other, climb->levels);
        for (size_t i = 0; i < search->coordinates->count; i++) {
            double level = climb->start[i] + share * ((double)climb->levels[i] - climb->start[i]);

            climb->levels[i] =
                (uint32_t)round(fmin(fmax(level, lowest_of(search, i)), highest_of(search, i)));
        }
        consider(climb, clr_point_with(search->coordinates, climb->levels));
    }
}

static uint64_t random_point(struct climb *climb)
{
    const struct clr_promise_search *search = climb->search;

    if (!search->lowest)
        return (uint64_t)g_rand_int_range(search->random, 0,
                                          (gint32)search->coordinates->space->points);
    for (size_t i = 0; i < search->coordinates->count; i++)
        climb->levels[i] = random_level(search, i);
    return clr_point_with(search->coordinates, climb->levels);
}

static bool explore_a_leader(struct climb *climb)
{
    for (struct candidate *leader = climb->leaders; leader < climb->leaders + LEADERS; leader++)
        if (leader->point != CLR_NO_POINT && !leader->is_explored) {
            uint64_t point = leader->point;

            leader->is_explored = true;
            explore(climb, point);
            follow_line(climb, point, climb->search->starts[0]);
            return true;
        }
    return false;
}

uint64_t clr_most_promising(const struct clr_promise_search *search)
{
    uint64_t points = search->coordinates->space->points;
    g_autoptr(GHashTable) scored = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *levels = g_new(uint32_t, search->coordinates->count);
    g_autofree uint32_t *start = g_new(uint32_t, search->coordinates->count);
    struct climb climb = {.search = search, .scored = scored, .levels = levels, .start = start};

    for (size_t i = 0; i < LEADERS; i++)
        climb.leaders[i] = (struct candidate){.point = CLR_NO_POINT, .score = -INFINITY};
    if (!search->lowest && points <= (uint64_t)3 * RANDOM_POINTS) {
        for (uint64_t point = 0; point < points; point++)
            consider(&climb, point);
        return climb.leaders[0].point;
    }
    for (size_t i = 0; i < RANDOM_POINTS; i++)
        consider(&climb, random_point(&climb));
    for (size_t i = 0; i < search->start_count; i++)
        explore(&climb, search->starts[i]);
    for (size_t round = 0; round < MAX_ROUNDS && explore_a_leader(&climb); round++)
        continue;
    return climb.leaders[0].point;
}
