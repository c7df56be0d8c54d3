/* Sweeping: replaying a trace for many values. */
#ifndef CLREPLAY_SWEEP_H
#define CLREPLAY_SWEEP_H

#include <clreplay/replay.h>

CLR_BEGIN_DECLARATIONS

enum clr_executor_choice { CLR_EXECUTOR_AUTO, CLR_EXECUTOR_PLAIN, CLR_EXECUTOR_BATCHED };
enum clr_measure_place { CLR_MEASURE_ON_AUTO, CLR_MEASURE_ON_HOST, CLR_MEASURE_ON_DEVICE };

/* Each search, with its name for --search. Result files' labels hold these numbers, so add at the
 * end. */
#define CLR_SEARCHES(S) \
    S(GRID, grid) S(RANDOM, random) S(ANNEAL, anneal) S(BAYES, bayes) S(CMAES, cmaes)
#define CLR_SEARCH_ENUM(NAME, name) CLR_SEARCH_##NAME,
enum clr_search_kind { CLR_SEARCHES(CLR_SEARCH_ENUM) };

struct clr_sweep_point {
    uint64_t number;
    const char *status; /* "ok", or why not */
    size_t value_count, measure_count;
    const char *const *values; /* by target: the columns of `points_file`, then `vary` */
    const double *measures;    /* NaN for a hash or a series, and unless the point is ok */
    const char *const *texts;  /* the measures, exactly; a series has a space between its values */
    const char *method;        /* "graph", or "rerun" if the program itself gave the row */
};

/* The point that is ok and has the best value of the goal. */
struct clr_sweep_best {
    uint64_t point;
    const char *value;          /* as the result file has it */
    const char *const *patches; /* each TARGET=VALUE that gives the point */
    const char *flags;          /* the same, as --set flags for a shell */
    const char *device;         /* NULL unless the points ran on unlike devices */
};

struct clr_sweep_result {
    uint64_t points, done, failed;
    uint64_t resumed; /* how many were done at the start */
    uint64_t launches, set_arg_calls;
    bool batched;
    bool stopped; /* by `visit` */

    /* The rest is NULL until the end. */
    const struct clr_sweep_best
        *best; /* It needs a goal, and an `output` that is a regular file. */
    const char *array_job, *merge_job; /* Slurm's ids */
    const char *json;                  /* as from `clreplay sweep --json` or `merge --json` */

    /* These are of a sweep that is held against its program. */
    uint64_t checked;            /* how many points the program ran for that */
    uint64_t reruns;             /* how many rows it had to give itself */
    const char *const *inferred; /* each TARGET=VALUE that `infer` has found; NULL until the end */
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
    const char *goal; /* the measure to minimize or maximize; it is added to the measures */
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
    const char *html;           /* a page to write, with plots and the best points */
    uint64_t slurm;             /* If not 0, submit this many shards and their merge, and return. */
    const char *const *sbatch;  /* options for those jobs */
    enum clr_measure_place measure_on; /* The rows are the same with each. */

    /* With a trace, the program checks points of the sweep, unless `rerun` is set. */
    bool rerun;
    bool infer; /* find how the program's variables reach its kernels, and sweep that as a graph */
    const char *const *environment; /* NAME=TEXT for the program, with {VARIABLE} as in `program` */
    uint64_t jobs;                  /* programs at once; 0 is one */

    const char *const *stacks; /* Each is an OUTPUT=FILE.npy, which gets all points' outputs. */

    const char *best; /* a file that keeps the winner, by device and problem size */

    uint64_t checks; /* A program checks at least so many points; 0 leaves that to the sweep. */
};

/* A failed point is no failure of the sweep. The result lasts until the next sweep. */
CLR_API const struct clr_sweep_result *clr_replay_sweep(struct clr_replay *replay,
                                                        const struct clr_sweep_options *options,
                                                        struct clr_error *err);

/* The members mean what those of clr_sweep_options do. */
struct clr_merge_options {
    size_t size;
    const char *const *shards; /* their result files */
    const char *output;
    const char *goal;
    const char *html;
    bool maximize, no_verify;
    const char *best;
    const char *const *stacks; /* Each is an OUTPUT=FILE.npy that the shards were given. */
};

/* Joins shards into the result file of the whole sweep. It writes nothing if a point is missing,
 * doubled or of another sweep, and the message names those. */
CLR_API struct clr_sweep_result *clr_merge(const struct clr_merge_options *options,
                                           struct clr_error *err);
CLR_API void clr_merge_result_free(struct clr_sweep_result *result);

CLR_END_DECLARATIONS

#endif
