/* Replaying: a trace, a device and patches. The members mean what the command's flags do. */
#ifndef CLREPLAY_REPLAY_H
#define CLREPLAY_REPLAY_H

#include <clreplay/array.h>
#include <clreplay/trace.h>

CLR_BEGIN_DECLARATIONS

struct clr_replay;

struct clr_replay_options {
    size_t size;
    const char *device;
    double timeout; /* This is in seconds. 0 means 60, and a negative one never ends. */
    bool sandbox;   /* Workers are confined without it too, unless no_sandbox is set. */
    bool open_loop;
    bool kernel_stdout;            /* Without it, what kernels print goes to stderr. */
    bool stop_on_signals;          /* SIGINT, SIGTERM and SIGHUP make the call in progress fail. */
    const char *ulp, *rtol, *atol; /* Examples are "4", "blur*=8" and "4,blur*=8". */
    const char *type;
    void (*note)(void *context, const char *text); /* It gets warnings and the device's name. */
    void *context;
    const char *const *patches; /* Each is a TARGET=VALUE, as for clr_replay_set. */
    bool no_sandbox;
    const char *const *allow; /* A confined worker may read and write these files and folders. */
    uint64_t memory_limit;    /* This is in bytes. 0 means the default. */
    bool portable; /* Replay on one device and thread, in place of the program's own calls. */
    /* Once a call other than a sweep has taken a second, this gets a line about what it is doing,
     * a few times a second, and NULL at its end. It gets `context` too, and must not call the
     * library. */
    void (*activity)(void *context, const char *text);
    /* It is `open_loop` for these reads only, as in "read0-3,read7". */
    const char *open_loop_reads;
    /* If the process handles SIGINT, that signal makes the call in progress fail, and the handler
     * runs as well. This suits an interpreter. */
    bool stop_on_interrupt;
    bool no_device_note; /* `note` gets warnings only. */
    const char *bounds;  /* This is the path of a file of bounds. */
    const char *rules;   /* These are further lines of that file, or stand in its place. */
    /* Each is a NAME=VALUE for the processes that load this replay's driver. */
    const char *const *environment;
    const char *wrap; /* Those processes run under this command, such as "valgrind -q". */
};

/* It keeps copies, so the trace may be closed. The trace is NULL to sweep a live program. */
CLR_API struct clr_replay *clr_replay_new(const struct clr_trace *trace,
                                          const struct clr_replay_options *options,
                                          struct clr_error *err);
CLR_API void clr_replay_free(struct clr_replay *replay);

/* Adds a TARGET=VALUE for all later runs and sweeps; where two meet, the later wins. One with the
 * same target is dropped, so a loop may set it any number of times. Only the target's form is
 * checked here. */
CLR_API int clr_replay_set(struct clr_replay *replay, const char *patch, struct clr_error *err);
CLR_API void clr_replay_unset_all(struct clr_replay *replay);

/* Makes the replay's call in progress fail as SIGINT would. Another thread, a callback or a signal
 * handler may call this. */
CLR_API void clr_replay_cancel(struct clr_replay *replay);

struct clr_run_options {
    size_t size;
    const char *const *outputs; /* These are kept for clr_replay_output: "last", "blur@3.dst". */
    const char *const *saves;   /* Each is an OUTPUT=FILE. */
    const char *timeline;
    bool profile;
    const char *const *arrays; /* These outputs are kept with their types, for clr_replay_array. */
    bool debug;                /* The replay runs under gdb, which gets the standard streams. */
    const char *stop_at;       /* gdb stops before this launch: "17" or "blur@3". */
    const char *keep_builds;   /* This new or empty folder gets the build logs and binaries. */
};

struct clr_run_result {
    /* This is match, differs, patched, unchecked, inconclusive, crashed, hung or unsupported */
    const char *status;
    int code;          /* This is the command's exit status. */
    const char *error; /* If the run did not reach its end, this says why. */
    uint64_t launches, outputs_checked, outputs_differing;
    const char *json; /* This is what `clreplay run --json` prints. */
    /* After a crash or a hang, these lines say where the worker stood. It is NULL otherwise. */
    const char *backtrace;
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

/* Returns one of the last run's `arrays`. Its elements are bytes if nothing tells their type. */
CLR_API const struct clr_ndarray *clr_replay_array(const struct clr_replay *replay,
                                                   const char *name, struct clr_error *err);

struct clr_edit_options {
    size_t size;
    const char *output; /* This is the path of the new trace. */
};

/* Replays with the patches, and writes that as a new trace, which expects this replay's outputs.
 * Returns NULL unless the file is written. The result has the status "written", and the JSON of
 * `clreplay edit --json`. It lasts as that of a run does. */
CLR_API const struct clr_run_result *clr_replay_edit(struct clr_replay *replay,
                                                     const struct clr_edit_options *options,
                                                     struct clr_error *err);

CLR_END_DECLARATIONS

#endif
