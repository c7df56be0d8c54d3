/* Replaying: a trace, a device and patches. The members mean what the command's flags do. */
#ifndef CLREPLAY_REPLAY_H
#define CLREPLAY_REPLAY_H

#include <clreplay/trace.h>

CLR_BEGIN_DECLARATIONS

struct clr_replay;

struct clr_replay_options {
    size_t size;
    const char *device;
    double timeout; /* seconds; 0 is 60, and a negative one never ends */
    bool sandbox;   /* workers are confined anyway, unless no_sandbox is set */
    bool open_loop;
    bool kernel_stdout;            /* else what kernels print goes to stderr */
    bool stop_on_signals;          /* during a call, SIGINT, SIGTERM and SIGHUP make it fail */
    const char *ulp, *rtol, *atol; /* such as "4", "blur*=8" or "4,blur*=8" */
    const char *type;
    void (*note)(void *context, const char *text); /* gets warnings, and the device's name */
    void *context;
    const char *const *patches; /* TARGET=VALUE, as clr_replay_set takes them */
    bool no_sandbox;
    const char *const *allow; /* files and folders that a confined worker may read and write */
    uint64_t memory_limit;    /* in bytes; 0 is the default */
};

/* It keeps copies, so the trace may be closed. That is NULL to sweep a live program. */
CLR_API struct clr_replay *clr_replay_new(const struct clr_trace *trace,
                                          const struct clr_replay_options *options,
                                          struct clr_error *err);
CLR_API void clr_replay_free(struct clr_replay *replay);

/* Adds a TARGET=VALUE for all later runs and sweeps; where two meet, the later wins. One with the
 * same target is dropped, so a loop may set it any number of times. Only the target's form is
 * checked here. */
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

/* Returns NULL if there is no verdict, as for a bad patch. The result, and the outputs, last until
 * the next run or edit. The replay keeps its worker, builds and uploads for later runs. */
CLR_API const struct clr_run_result *clr_replay_run(struct clr_replay *replay,
                                                    const struct clr_run_options *options,
                                                    struct clr_error *err);

/* Returns the bytes of one of the last run's `outputs`, aligned for any C type. `size` may be NULL.
 */
CLR_API const void *clr_replay_output(const struct clr_replay *replay, const char *name,
                                      size_t *size, struct clr_error *err);

struct clr_edit_options {
    size_t size;
    const char *output; /* the trace to write */
};

/* Replays with the patches, and writes that as a new trace, which expects this replay's outputs.
 * Returns NULL unless the file is written. The result has the status "written", and the JSON of
 * `clreplay edit --json`. It lasts as that of a run does. */
CLR_API const struct clr_run_result *clr_replay_edit(struct clr_replay *replay,
                                                     const struct clr_edit_options *options,
                                                     struct clr_error *err);

CLR_END_DECLARATIONS

#endif
