/* The points that a search has tried, in their order, and what they cost. */
#ifndef CLR_TOOLS_SEARCH_HISTORY_H
#define CLR_TOOLS_SEARCH_HISTORY_H

#include <glib.h>
#include <stdint.h>

struct clr_trial {
    uint64_t point;
    double cost; /* Lower is better. A failed point costs infinity, and so does one yet to run. */
};

struct clr_history {
    GArray *trials;
    GHashTable *places; /* by point: one more than the index of its trial */
};

struct clr_history *clr_history_new(void);
void clr_history_free(struct clr_history *history);

/* The point must be new. A pointer to a trial lasts until the next one is added. */
struct clr_trial *clr_history_add(struct clr_history *history, uint64_t point);
/* Both give NULL if there is none. The best is the first of the cheapest that have not failed. */
struct clr_trial *clr_history_find(const struct clr_history *history, uint64_t point);
const struct clr_trial *clr_history_best(const struct clr_history *history);

/* A random one of the first `points` points that the history lacks. There must be one. */
uint64_t clr_untried_point(const struct clr_history *history, GRand *random, uint64_t points);

static inline size_t clr_history_count(const struct clr_history *history)
{
    return history->trials->len;
}

static inline struct clr_trial *clr_history_at(const struct clr_history *history, size_t index)
{
    return &g_array_index(history->trials, struct clr_trial, index);
}

#endif
