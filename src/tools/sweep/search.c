#include "tools/sweep/search.h"

#include <float.h>
#include <limits.h>
#include <math.h>

#define SEARCH_ROW(NAME, word) {.name = #word, .method = &clr_##word##_search},
static const struct {
    const char *name;
    const struct clr_search_method *method;
} searches[] = {CLR_SEARCHES(SEARCH_ROW)};

const struct clr_search_method *clr_search_method(enum clr_search_kind kind)
{
    return kind < CLR_COUNT(searches) ? searches[kind].method : NULL;
}

const char *clr_search_name(enum clr_search_kind kind)
{
    return kind < CLR_COUNT(searches) ? searches[kind].name : NULL;
}

void clr_search_start(struct clr_search *search, const struct clr_sweep_options *options,
                      const struct clr_space *space)
{
    const struct clr_search_method *method = clr_search_method(options->search);
    uint64_t budget = options->budget ? MIN(options->budget, space->points) : space->points;
    uint64_t points = method->takes_first_points ? budget : space->points;
    struct clr_span range = {.begin = points * options->shard / options->shards,
                             .end = points * (options->shard + 1) / options->shards};
    size_t at_once = MAX(MAX(options->jobs, clr_texts_of(options->devices).count), 1);

    *search = (struct clr_search){
        .method = method,
        .problem = {.space = space,
                    .range = range,
                    .budget = budget,
                    .seed = options->seed,
                    .at_once = method->learns && !method->is_serial ? at_once : 1,
                    .history = clr_history_new()},
        .maximize = options->maximize,
        .done = g_malloc0((range.end - range.begin) / CHAR_BIT + 1),
        .resumed = clr_history_new(),
    };
    search->state = method->start(&search->problem, &search->count);
    search->left = search->count;
}

/* A grid has the same points whichever are inherited. */
void clr_search_inherit(struct clr_search *search, const GArray *points)
{
    if (search->method->takes_first_points || !points->len)
        return;
    search->method->finish(search->state);
    for (guint i = 0; i < points->len; i++)
        clr_history_add(search->problem.history, g_array_index(points, uint64_t, i));
    search->next = search->inherited = points->len;
    search->state = search->method->start(&search->problem, &search->count);
    search->left = search->count;
}

void clr_search_clear(struct clr_search *search)
{
    if (search->state)
        search->method->finish(search->state);
    clr_history_free(search->problem.history);
    clr_history_free(search->resumed);
    g_free(search->done);
}

static bool is_in_shard(const struct clr_search *search, uint64_t point)
{
    return point >= search->problem.range.begin && point < search->problem.range.end;
}

static bool is_done(const struct clr_search *search, uint64_t point)
{
    uint64_t bit = point - search->problem.range.begin;

    return search->done[bit / CHAR_BIT] & (1U << bit % CHAR_BIT);
}

bool clr_search_may_choose(const struct clr_search *search, uint64_t point)
{
    return is_in_shard(search, point) &&
           (!search->method->may_choose || search->method->may_choose(search->state, point) ||
            clr_history_find(search->problem.history, point));
}

/* A resumed search makes its choices again, and gets the costs of the earlier run for them. Returns
 * the next trial that has to run, or NULL if there is none before the running ones are told. */
static const struct clr_trial *next_trial(struct clr_search *search)
{
    struct clr_history *history = search->problem.history;

    for (; search->left; search->next++) {
        struct clr_trial *trial;

        if (search->next == clr_history_count(history)) {
            if (search->running)
                return NULL;
            search->method->propose(search->state);
            search->generation = clr_history_count(history) - search->next;
        }
        trial = clr_history_at(history, search->next);
        if (!is_done(search, trial->point))
            return trial;
        trial->cost = clr_history_find(search->resumed, trial->point)->cost;
    }
    return NULL;
}

size_t clr_search_generation(struct clr_search *search)
{
    next_trial(search);
    return search->generation;
}

void clr_search_ask(struct clr_search *search, GArray *points, size_t most)
{
    while (search->left && points->len < most) {
        uint64_t point;

        if (!search->method->learns) {
            point = search->method->ask(search->state);
            if (!is_in_shard(search, point) || is_done(search, point))
                continue;
        } else if (next_trial(search)) {
            point = clr_history_at(search->problem.history, search->next++)->point;
            search->running++;
        } else {
            return;
        }
        g_array_append_vals(points, &(uint32_t){(uint32_t)point}, 1);
        search->left--;
    }
}

static double cost_of(const struct clr_search *search, double value)
{
    if (isnan(value))
        return INFINITY;
    return fmax(search->maximize ? -value : value, -DBL_MAX);
}

void clr_search_tell(struct clr_search *search, uint64_t point, double value)
{
    if (!search->method->learns)
        return;
    clr_history_find(search->problem.history, point)->cost = cost_of(search, value);
    search->running--;
}

void clr_search_resume(struct clr_search *search, uint64_t point, double value)
{
    uint64_t bit = point - search->problem.range.begin;
    struct clr_trial *inherited = clr_history_find(search->problem.history, point);

    search->done[bit / CHAR_BIT] |= (unsigned char)(1U << bit % CHAR_BIT);
    if (search->left)
        search->left--;
    if (inherited)
        inherited->cost = cost_of(search, value);
    else if (search->method->learns)
        clr_history_add(search->resumed, point)->cost = cost_of(search, value);
}
