#include "tools/sweep/search.h"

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

    *search = (struct clr_search){
        .method = method,
        .problem = {.space = space, .range = range, .budget = budget, .seed = options->seed},
        .maximize = options->maximize,
        .done = g_malloc0((range.end - range.begin) / CHAR_BIT + 1),
    };
    search->state = method->start(&search->problem, &search->count);
    search->left = search->count;
}

void clr_search_clear(struct clr_search *search)
{
    if (search->state)
        search->method->finish(search->state);
    g_free(search->done);
}

static bool is_in_shard(const struct clr_search *search, uint64_t point)
{
    return point >= search->problem.range.begin && point < search->problem.range.end;
}

bool clr_search_may_choose(const struct clr_search *search, uint64_t point)
{
    return is_in_shard(search, point) &&
           (!search->method->may_choose || search->method->may_choose(search->state, point));
}

void clr_search_ask(struct clr_search *search, GArray *points, size_t most)
{
    while (search->left && points->len < (search->method->learns ? 1 : most)) {
        uint64_t point = search->method->ask(search->state);
        uint64_t bit = point - search->problem.range.begin;

        if (!is_in_shard(search, point) || search->done[bit / CHAR_BIT] & (1U << bit % CHAR_BIT))
            continue;
        g_array_append_vals(points, &(uint32_t){(uint32_t)point}, 1);
        search->left--;
    }
}

void clr_search_tell(struct clr_search *search, uint64_t point, double value)
{
    double cost = search->maximize ? -value : value;

    if (search->method->tell)
        search->method->tell(search->state, point, isnan(cost) ? INFINITY : cost);
}

void clr_search_resume(struct clr_search *search, uint64_t point, double value)
{
    uint64_t bit = point - search->problem.range.begin;

    search->done[bit / CHAR_BIT] |= (unsigned char)(1U << bit % CHAR_BIT);
    if (search->left)
        search->left--;
    clr_search_tell(search, point, value);
}
