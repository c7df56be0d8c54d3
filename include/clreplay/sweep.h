/* Sweeping: replaying a trace for many values. */
#ifndef CLREPLAY_SWEEP_H
#define CLREPLAY_SWEEP_H

#include <clreplay/replay.h>

CLR_BEGIN_DECLARATIONS

enum clr_executor_choice { CLR_EXECUTOR_AUTO, CLR_EXECUTOR_PLAIN, CLR_EXECUTOR_BATCHED };
enum clr_search_kind { CLR_SEARCH_GRID, CLR_SEARCH_RANDOM, CLR_SEARCH_ANNEAL };

struct clr_sweep_point {
    uint64_t number;
    const char *status; /* "ok", or why not */
    size_t value_count, measure_count;
    const char *const *values; /* by target: the columns of `points_file`, then `vary` */
    const double *measures;    /* NaN for a hash, and unless the point is ok */
    const char *const *texts;  /* the measures, exactly */
};

struct clr_sweep_result {
    uint64_t points, done, failed;
    uint64_t resumed; /* how many were done at the start */
    uint64_t launches, set_arg_calls;
    bool batched;
    bool stopped; /* by `visit` */
};

struct clr_sweep_options {
    size_t size;
    const char *const *vary;     /* TARGET=VALUES */
    const char *const *measures; /* the default is hash(last) */
    const char *const *where;
    const char *const *saves;
    const char *points_file;

    /* Both may be NULL. They are called one at a time, and with several devices on other threads.
     * `visit` gets each point as it finishes, and returns false to stop the sweep. */
    bool (*visit)(void *context, const struct clr_sweep_point *point);
    void (*progress)(void *context, const struct clr_sweep_result *so_far);
    void *context;

    const char *output; /* the result file, if one is wanted */
    bool resume;
    bool count_only; /* check what needs no device, count the points, and run none */
    bool verify;
    bool maximize;
    const char *goal; /* the measure to anneal on; it is added to the measures */
    enum clr_executor_choice executor;
    enum clr_search_kind search;
    uint64_t budget; /* 0 is all of a grid, and else 100 */
    uint32_t seed;
    int warmup;       /* 0 is one run, and a negative number none */
    uint64_t repeats; /* 0 is five */
    uint64_t shard, shards;
    const char *const *devices; /* to share the points, in place of the replay's */
    const char *const *program; /* the command line to run for each point, if there is no trace */
    bool no_verify;             /* a `goal` that is a time implies `verify`, unless this is set */
    bool no_replay_check;       /* sweep a trace even if it does not replay unpatched */
};

/* A failed point is no failure of the sweep. The result lasts until the next sweep. */
CLR_API const struct clr_sweep_result *clr_replay_sweep(struct clr_replay *replay,
                                                        const struct clr_sweep_options *options,
                                                        struct clr_error *err);

CLR_END_DECLARATIONS

#endif
