/* Finds an untried point that promises much, without looking at all of a large space: it scores
 * random points and the neighbours of good ones, and then climbs from the best of those. */
#ifndef CLR_TOOLS_SEARCH_PROMISE_H
#define CLR_TOOLS_SEARCH_PROMISE_H

#include "tools/search/coordinates.h"
#include "tools/search/history.h"

struct clr_promise_search {
    const struct clr_coordinates *coordinates;
    const struct clr_history *history;
    GRand *random;

    /* Higher is better. */
    double (*score)(void *context, const uint32_t *levels);
    void *context;

    /* One or more tried points around which to look, the best first. */
    const uint64_t *starts;
    size_t start_count;

    /* NULL for the whole space, or the first and the last level of each coordinate. */
    const uint32_t *lowest, *highest;
};

/* Gives CLR_NO_POINT if it has come across no untried point. */
uint64_t clr_most_promising(const struct clr_promise_search *search);

#endif
