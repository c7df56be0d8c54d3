#include "tools/sweep/search.h"

#include "tools/sweep/anneal.h"

#include <limits.h>

struct clr_search {
    const struct clr_space *space;
    struct clr_span range;
    uint64_t count, left;
    uint64_t next;        /* a position, a point, or an index into `chosen` */
    unsigned char *noted; /* a bit for each point of the range */
    GArray *chosen;       /* the positions of a random search, in order */
    struct clr_anneal *anneal;
};

static int compare_positions(const void *one, const void *other)
{
    return (*(const uint64_t *)one > *(const uint64_t *)other) -
           (*(const uint64_t *)one < *(const uint64_t *)other);
}

static bool in_range(const struct clr_search *search, uint64_t point)
{
    return point >= search->range.begin && point < search->range.end;
}

/* Floyd's sampling, over the whole sweep, so that shards agree. */
static void choose(struct clr_search *search, uint64_t count, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GHashTable) points = g_hash_table_new(NULL, NULL);

    search->chosen = g_array_new(false, false, sizeof(uint64_t));
    for (uint64_t last = search->space->points - count; last < search->space->points; last++) {
        uint64_t point = (uint64_t)g_rand_int_range(random, 0, (gint32)last + 1);

        if (g_hash_table_contains(points, GSIZE_TO_POINTER(point)))
            point = last;
        g_hash_table_add(points, GSIZE_TO_POINTER(point));
        if (in_range(search, point))
            g_array_append_vals(search->chosen,
                                &(uint64_t){clr_space_position(search->space, point)}, 1);
    }
    g_array_sort(search->chosen, compare_positions);
    search->count = search->chosen->len;
}

struct clr_search *clr_search_new(const struct clr_sweep *sweep, const struct clr_space *space)
{
    uint64_t count = sweep->budget ? MIN(sweep->budget, space->points) : space->points;
    uint64_t points = sweep->search == CLR_SEARCH_GRID ? count : space->points;
    struct clr_search search = {
        space,
        {points * sweep->shard / sweep->shards, points * (sweep->shard + 1) / sweep->shards}};

    search.count = search.range.end - search.range.begin;
    search.noted = g_malloc0(search.count / CHAR_BIT + 1);
    if (sweep->search == CLR_SEARCH_RANDOM)
        choose(&search, count, sweep->seed);
    else if (!space->reordered)
        search.next = search.range.begin;
    if (sweep->search == CLR_SEARCH_ANNEAL) {
        search.count = count;
        search.anneal = clr_anneal_new(space, count, sweep->seed, sweep->goal.maximize);
    }
    search.left = search.count;
    return g_memdup2(&search, sizeof search);
}

void clr_search_free(struct clr_search *search)
{
    if (!search)
        return;
    g_free(search->noted);
    g_clear_pointer(&search->chosen, g_array_unref);
    clr_anneal_free(search->anneal);
    g_free(search);
}

struct clr_span clr_search_range(const struct clr_search *search)
{
    return search->range;
}

uint64_t clr_search_count(const struct clr_search *search)
{
    return search->count;
}

uint64_t clr_search_left(const struct clr_search *search)
{
    return search->left;
}

bool clr_search_has(const struct clr_search *search, uint64_t point)
{
    return in_range(search, point) &&
           (!search->chosen ||
            g_array_binary_search(search->chosen,
                                  &(uint64_t){clr_space_position(search->space, point)},
                                  compare_positions, NULL));
}

static uint64_t next_point(struct clr_search *search)
{
    if (search->anneal)
        return clr_anneal_next(search->anneal);
    if (search->chosen)
        return clr_space_point_at(search->space,
                                  g_array_index(search->chosen, uint64_t, search->next++));
    return search->space->reordered ? clr_space_point_at(search->space, search->next++)
                                    : search->next++;
}

void clr_search_take(struct clr_search *search, GArray *points, size_t most)
{
    while (search->left && points->len < (search->anneal ? 1 : most)) {
        uint64_t point = next_point(search);
        uint64_t bit = point - search->range.begin;

        if (!in_range(search, point) || search->noted[bit / CHAR_BIT] >> bit % CHAR_BIT & 1)
            continue;
        g_array_append_vals(points, &(uint32_t){(uint32_t)point}, 1);
        search->left -= !search->anneal;
    }
}

void clr_search_note(struct clr_search *search, uint64_t point, double value)
{
    uint64_t bit = point - search->range.begin;

    search->noted[bit / CHAR_BIT] |= (unsigned char)(1U << bit % CHAR_BIT);
    search->left -= search->left > 0;
    if (search->anneal)
        clr_anneal_note(search->anneal, point, value);
}
