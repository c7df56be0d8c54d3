/* A sweep, from the supervisor's side: it owns the result file and outlives its workers. */
#ifndef CLR_TOOLS_SWEEP_SWEEP_H
#define CLR_TOOLS_SWEEP_SWEEP_H

#include "options/sweep_limits.h"
#include "replay/session/session.h"

#include <clreplay/clreplay.h>

/* The measure to optimize. */
struct clr_goal {
    const char *measure; /* NULL for none */
    bool maximize;
    bool no_verify; /* a time may rank points whose outputs were not checked */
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

    struct clr_session_options options;
    struct clr_texts devices; /* in place of the one in those */
    struct clr_texts program; /* to run for each point, in place of a replay */

    /* Gets rows once they are written, from one thread at a time. False makes the sweep fail. */
    bool (*observe)(void *context, const char *lines, const struct clr_sweep_result *so_far);
    void *context;
};

/* A failed point is a row. After a failure of the sweep, the rows so far are there to resume. */
int clr_sweep(const struct clr_sweep *sweep, struct clr_sweep_result *totals,
              struct clr_error *err);

/* Finds what is wrong with the sweep short of a device, and counts its points. */
int clr_sweep_check(const struct clr_sweep *sweep, uint64_t *points, struct clr_error *err);

#endif
