/* What a search implements. A new one is a file that defines clr_NAME_search, and a name in
 * CLR_SEARCHES. */
#ifndef CLR_TOOLS_SEARCH_METHOD_H
#define CLR_TOOLS_SEARCH_METHOD_H

#include "graph/spans.h"
#include "points/space.h"
#include "tools/search/history.h"

#include <clreplay/sweep.h>

struct clr_search_problem {
    const struct clr_space *space;
    struct clr_span range; /* the shard's points */
    uint64_t budget;       /* of the whole sweep; at most its number of points */
    uint32_t seed;
    size_t at_once; /* how many points can run at the same time */

    /* At the start it has the inherited points, in rising order: those whose rows are of a smaller
     * sweep, from which this one has grown. They count towards the budget. */
    struct clr_history *history;
};

/* Its choices must follow from the problem and the costs alone, so that a resumed sweep makes the
 * same ones. */
struct clr_search_method {
    /* It needs a goal, and has `propose` in place of `ask`. */
    bool learns;
    /* It proposes one point at a time, however many could run. */
    bool is_serial;
    /* Its points are the first ones, and without a budget all of them. */
    bool takes_first_points;

    /* Returns its state. *count is the number of points of the range that will have rows. The
     * problem outlives the state. */
    void *(*start)(const struct clr_search_problem *problem, uint64_t *count);
    void (*finish)(void *state);
    /* A point that it has not given yet. One that is outside the range, or is done, is skipped. */
    uint64_t (*ask)(void *state);
    /* Adds a generation of one or more new points to the history. It is called only when all
     * earlier ones have their costs, and the space has a point left. */
    void (*propose)(void *state);
    /* Optional. False for a point of the range that it will never give. */
    bool (*may_choose)(void *state, uint64_t point);
};

#define CLR_DECLARE_SEARCH(NAME, name) extern const struct clr_search_method clr_##name##_search;
CLR_SEARCHES(CLR_DECLARE_SEARCH)

#endif
