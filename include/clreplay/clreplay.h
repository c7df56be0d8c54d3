/* libclreplay: read, patch, replay and sweep OpenCL traces. See clreplay(3).
 *
 * Drivers run in worker processes, so their crashes and hangs are results. One object is for one
 * thread at a time.
 *
 * In an options struct, set `size` to its sizeof and leave the rest zero for the defaults. A NULL
 * pointer to one means all defaults. Lists of texts end with NULL. Later releases may add members
 * at the end of any struct but clr_error, so never copy one that the library has made. */
#ifndef CLREPLAY_H
#define CLREPLAY_H

#include <clreplay/base.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CLR_API __attribute__((visibility("default")))

/* Of the library in use, as against the header's CLR_VERSION. */
CLR_API const char *clr_version(void);

/* Reading. These load no driver, and are safe on any file. */

struct clr_trace;

CLR_API struct clr_trace *clr_trace_open(const char *path, struct clr_error *err);
CLR_API void clr_trace_close(struct clr_trace *trace);

struct clr_trace_info {
    unsigned format;
    bool complete; /* it has the program's end */
    uint64_t launches, outputs;
    const char *platform, *device, *driver;
    const char *damage; /* NULL, or the message for a file that was cut off */
    const char *json;   /* as from `clreplay info --json` */
};

/* Reads the whole trace. The JSON lists the first and last ten outputs, or all. The result lasts
 * until the next such call. */
CLR_API const struct clr_trace_info *clr_trace_describe(struct clr_trace *trace, bool all_outputs,
                                                        struct clr_error *err);

struct clr_trace_record {
    uint64_t number;
    const char *kind;
    int status;       /* OpenCL's */
    const char *json; /* as from `clreplay dump --json` */
};

struct clr_trace_launch {
    uint64_t number;
    const char *kernel;
    size_t dimensions;
    size_t global[3], local[3], offset[3];
    size_t argument_count;
    const char *const *names;  /* an index where the driver gave no name */
    const char *const *values; /* of all arguments, changed or not; numbers as patches take them */
};

/* Each calls `visit` from the start of the trace, until that returns false. They return 0 at the
 * end, 1 if stopped, or -1; a file that was cut off fails after its last whole frame. */
CLR_API int clr_trace_walk(struct clr_trace *trace,
                           bool (*visit)(void *context, const struct clr_trace_record *record),
                           void *context, struct clr_error *err);
CLR_API int clr_trace_walk_launches(struct clr_trace *trace,
                                    bool (*visit)(void *context,
                                                  const struct clr_trace_launch *launch),
                                    void *context, struct clr_error *err);

/* Replaying: a trace, a device and patches. The members mean what the command's flags do. */

struct clr_replay;

struct clr_replay_options {
    size_t size;
    const char *device;
    double timeout; /* seconds; 0 is 60, and a negative one never ends */
    bool sandbox;
    bool open_loop;
    bool kernel_stdout;            /* else what kernels print goes to stderr */
    bool stop_on_signals;          /* during a call, SIGINT, SIGTERM and SIGHUP make it fail */
    const char *ulp, *rtol, *atol; /* such as "4", "blur*=8" or "4,blur*=8" */
    const char *type;
    void (*note)(void *context, const char *text); /* gets warnings, and the device's name */
    void *context;
};

/* It keeps copies, so the trace may be closed. That is NULL to sweep a live program. */
CLR_API struct clr_replay *clr_replay_new(const struct clr_trace *trace,
                                          const struct clr_replay_options *options,
                                          struct clr_error *err);
CLR_API void clr_replay_free(struct clr_replay *replay);

/* Adds a TARGET=VALUE for all later runs and sweeps; where two meet, the later wins. Only the
 * target's form is checked here. */
CLR_API int clr_replay_set(struct clr_replay *replay, const char *patch, struct clr_error *err);
CLR_API void clr_replay_unset_all(struct clr_replay *replay);

struct clr_run_options {
    size_t size;
    const char *const *outputs; /* to keep for clr_replay_output, as in "last" or "blur@3.dst" */
    const char *const *saves;   /* OUTPUT=FILE */
    const char *timeline;
    bool profile;
};

struct clr_run_result {
    /* match, differs, patched, unchecked, inconclusive, crashed, hung or unsupported */
    const char *status;
    int code;          /* the command's exit status */
    const char *error; /* NULL, or why it did not reach its end */
    uint64_t launches, outputs_checked, outputs_differing;
    const char *json; /* as from `clreplay run --json` */
};

/* NULL if there is no verdict, as for a bad patch. The result, and the outputs, last until the
 * next run. */
CLR_API const struct clr_run_result *clr_replay_run(struct clr_replay *replay,
                                                    const struct clr_run_options *options,
                                                    struct clr_error *err);

/* The bytes of one of the last run's `outputs`, aligned for any C type. */
CLR_API const void *clr_replay_output(const struct clr_replay *replay, const char *name,
                                      size_t *size, struct clr_error *err);

/* Sweeping. */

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

#ifdef __cplusplus
}
#endif

#endif
