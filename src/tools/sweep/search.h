/* Chooses the points of a sweep or shard, and their order. The same seed gives the same choice. */
#ifndef CLR_TOOLS_SWEEP_SEARCH_H
#define CLR_TOOLS_SWEEP_SEARCH_H

#include "graph/spans.h"
#include "points/space.h"
#include "tools/sweep/sweep.h"

struct clr_search;

struct clr_search *clr_search_new(const struct clr_sweep *sweep, const struct clr_space *space);
void clr_search_free(struct clr_search *search);

/* The shard's points, of which it picks `count`; `left` have not been taken or noted. */
struct clr_span clr_search_range(const struct clr_search *search);
uint64_t clr_search_count(const struct clr_search *search);
uint64_t clr_search_left(const struct clr_search *search);

/* Whether it may pick the point. */
bool clr_search_has(const struct clr_search *search, uint64_t point);

/* Adds up to `most` uint32_t points. Annealing gives one, and needs it noted before the next. */
void clr_search_take(struct clr_search *search, GArray *points, size_t most);

/* A point that is done, with the goal's measure or NaN. Only annealing needs those that it gave. */
void clr_search_note(struct clr_search *search, uint64_t point, double value);

#endif
