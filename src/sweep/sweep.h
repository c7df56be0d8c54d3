/* A sweep, from the supervisor's side: it owns the result file and outlives its workers. */
#ifndef CLR_SWEEP_SWEEP_H
#define CLR_SWEEP_SWEEP_H

#include "replay/supervisor.h"

enum clr_executor_choice { CLR_EXECUTOR_AUTO, CLR_EXECUTOR_PLAIN, CLR_EXECUTOR_BATCHED };
enum clr_search_kind { CLR_SEARCH_GRID, CLR_SEARCH_RANDOM, CLR_SEARCH_ANNEAL };

/* The measure to optimize. */
struct clr_goal {
    const char *measure; /* NULL for none */
    bool maximize;
};

struct clr_sweep_totals {
    uint64_t points, done, failed; /* of the file */
    uint64_t resumed;              /* how many were done at the start */
    uint64_t launches, set_arg_calls;
    bool batched;
};

struct clr_sweep {
    struct clr_job_message job; /* without its columns and cells */
    const char *points_file;    /* may be NULL */
    const char *path;
    bool resume;
    uint64_t shard, shards;

    enum clr_search_kind search;
    uint64_t budget; /* 0 for all */
    uint32_t seed;
    struct clr_goal goal;

    struct clr_supervisor_options options;
    struct clr_texts devices; /* in place of the one in those */
    struct clr_texts program; /* to run for each point, in place of a replay */

    void (*progress)(const struct clr_sweep_totals *totals); /* from one thread at a time */
};

/* A failed point is a row. After a failure of the sweep, the rows so far are there to resume. */
int clr_sweep(const struct clr_sweep *sweep, struct clr_sweep_totals *totals,
              struct clr_error *err);

/* Finds what is wrong with the sweep short of a device, and counts its points. */
int clr_sweep_check(const struct clr_sweep *sweep, uint64_t *points, struct clr_error *err);

#endif
