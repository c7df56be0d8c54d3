#include "tools/search/history.h"

#include <math.h>
#include <stdbool.h>

struct clr_history *clr_history_new(void)
{
    struct clr_history history = {.trials = g_array_new(false, false, sizeof(struct clr_trial)),
                                  .places = g_hash_table_new(NULL, NULL)};

    return g_memdup2(&history, sizeof history);
}

void clr_history_free(struct clr_history *history)
{
    if (!history)
        return;
    g_array_unref(history->trials);
    g_hash_table_unref(history->places);
    g_free(history);
}

struct clr_trial *clr_history_add(struct clr_history *history, uint64_t point)
{
    g_array_append_vals(history->trials, &(struct clr_trial){.point = point, .cost = INFINITY}, 1);
    g_hash_table_insert(history->places, GSIZE_TO_POINTER(point),
                        GSIZE_TO_POINTER(clr_history_count(history)));
    return clr_history_at(history, clr_history_count(history) - 1);
}

struct clr_trial *clr_history_find(const struct clr_history *history, uint64_t point)
{
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(history->places, GSIZE_TO_POINTER(point)));

    return place ? clr_history_at(history, place - 1) : NULL;
}

const struct clr_trial *clr_history_best(const struct clr_history *history)
{
    const struct clr_trial *best = NULL;

    for (size_t i = 0; i < clr_history_count(history); i++)
        if (clr_history_at(history, i)->cost < (best ? best->cost : INFINITY))
            best = clr_history_at(history, i);
    return best;
}

uint64_t clr_untried_point(const struct clr_history *history, GRand *random, uint64_t points)
{
    uint64_t point = (uint64_t)g_rand_int_range(random, 0, (gint32)points);

    while (clr_history_find(history, point))
        point = (point + 1) % points;
    return point;
}
