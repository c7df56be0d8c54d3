/* What a search implements: it is asked for points, and told their costs. A new one is a file that
 * defines clr_NAME_search, and a name in CLR_SEARCHES. */
#ifndef CLR_TOOLS_SWEEP_SEARCH_METHOD_H
#define CLR_TOOLS_SWEEP_SEARCH_METHOD_H

#include "graph/spans.h"
#include "points/space.h"

#include <clreplay/sweep.h>

struct clr_search_problem {
    const struct clr_space *space;
    struct clr_span range; /* the shard's points */
    uint64_t budget;       /* of the whole sweep; at most its number of points */
    uint32_t seed;
};

/* Its choices must follow from the problem and the costs alone, so that a resumed sweep makes the
 * same ones. */
struct clr_search_method {
    /* It needs a goal, and is asked for a point only once it has been told the one before. */
    bool learns;
    /* Its points are the first ones, and without a budget all of them. */
    bool takes_first_points;

    /* Returns its state. *count is the number of points of the range that it will choose. The
     * problem outlives the state. */
    void *(*start)(const struct clr_search_problem *problem, uint64_t *count);
    void (*finish)(void *state);
    /* A point that it has not given yet. One that is outside the range, or is done, is skipped. */
    uint64_t (*ask)(void *state);
    /* Optional. A lower cost is better, and a failed point costs infinity. On --resume, it is first
     * told all points that are done, in any order. */
    void (*tell)(void *state, uint64_t point, double cost);
    /* Optional. False for a point of the range that it will never give. */
    bool (*may_choose)(void *state, uint64_t point);
};

#define CLR_DECLARE_SEARCH(NAME, name) extern const struct clr_search_method clr_##name##_search;
CLR_SEARCHES(CLR_DECLARE_SEARCH)

#endif
