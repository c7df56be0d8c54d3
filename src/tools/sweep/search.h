/* Hands out the points that a search method chooses for a sweep or shard, but for those that are
 * done. */
#ifndef CLR_TOOLS_SWEEP_SEARCH_H
#define CLR_TOOLS_SWEEP_SEARCH_H

#include "tools/search/method.h"

struct clr_search {
    const struct clr_search_method *method;
    struct clr_search_problem problem;
    void *state; /* the method's */
    bool maximize;
    uint64_t count;      /* how many points of the shard it chooses */
    uint64_t left;       /* how many of those are neither handed out nor done */
    unsigned char *done; /* a bit for each point of the shard that an earlier run has done */
    size_t inherited;    /* how many of the history's first points are inherited */

    /* These are for a method that learns. */
    struct clr_history *resumed; /* the costs of the points that are done */
    size_t next;                 /* the first trial of the history that is not handed out yet */
    size_t generation;           /* how many points the method has proposed last */
    size_t running;              /* how many of those have been handed out, and have no cost */
};

/* Both give NULL if there is no such search. */
const struct clr_search_method *clr_search_method(enum clr_search_kind kind);
const char *clr_search_name(enum clr_search_kind kind);

void clr_search_start(struct clr_search *search, const struct clr_sweep_options *options,
                      const struct clr_space *space);
/* Starts again with inherited points, which are rising uint64_t of the shard: see
 * tools/search/method.h. Each must then be resumed. */
void clr_search_inherit(struct clr_search *search, const GArray *points);
void clr_search_clear(struct clr_search *search);

bool clr_search_may_choose(const struct clr_search *search, uint64_t point);

/* Adds up to `most` uint32_t points. A method that learns gives none of its next generation until
 * it has been told all of the last. */
void clr_search_ask(struct clr_search *search, GArray *points, size_t most);

/* How many points the current generation has. It is made first, if it is due. */
size_t clr_search_generation(struct clr_search *search);

/* Both take the goal's measure, or NaN for a failed point. The second is for a point that an
 * earlier run has done, and comes before the first ask. */
void clr_search_tell(struct clr_search *search, uint64_t point, double value);
void clr_search_resume(struct clr_search *search, uint64_t point, double value);

#endif
