/* Runs a sweep's program at given values, as `clreplay record --set` does, and keeps its trace. */
#ifndef CLR_TOOLS_SWEEP_LIVE_RUN_H
#define CLR_TOOLS_SWEEP_LIVE_RUN_H

#include "tools/sweep/definition.h"

/* What all runs of a sweep share. Several threads may use it at once. */
struct clr_live;

/* Finds the devices of --device, and catches the stop signals until it is freed. It takes the
 * sweep's program, --env, --jobs and --timeout. The sweep must outlive it. */
struct clr_live *clr_live_new(const struct clr_sweep *sweep, struct clr_error *err);
/* Free its runs first. */
void clr_live_free(struct clr_live *live);

/* Has the title of each device of --device. Without any, the program picks its own. */
struct clr_texts clr_live_devices(const struct clr_live *live);
/* Returns that device as --device spells it, or NULL if there are none. */
const char *clr_live_selector(const struct clr_live *live, size_t device);
/* Returns the index of the first device that this one takes time from. A CPU takes it from all. */
size_t clr_live_hardware(const struct clr_live *live, size_t device);
/* How many programs may run at once: --jobs, and at least one for each device. */
size_t clr_live_jobs(const struct clr_live *live);

/* Gives the user a note, unless the same has been given. */
void clr_live_note(struct clr_live *live, const char *text);

/* Ends the programs that run, and makes their calls and all later ones fail with this error. */
void clr_live_stop(struct clr_live *live, const struct clr_error *why);
/* Fails after that, and after a stop signal. */
int clr_live_check(struct clr_live *live, struct clr_error *err);

enum clr_live_ending {
    CLR_LIVE_NOT_RUN,
    CLR_LIVE_RECORDED,       /* It has exited with 0, and `trace` is whole. */
    CLR_LIVE_PROGRAM_FAILED, /* It has crashed, hung or exited with an error. */
    CLR_LIVE_UNUSABLE,       /* It did not start or use OpenCL, or a patch failed. */
};

struct clr_live_run {
    /* The caller sets these, and zeroes the rest. */
    char **assignments; /* Each is a TARGET=VALUE, of a variable or a patch. The run owns them. */
    uint64_t point;     /* for {point} */
    size_t device;      /* an index of clr_live_devices, if that has any */

    enum clr_live_ending ending;
    char *status;           /* Unless it is recorded, this is a row's status: "crashed (...)". */
    struct clr_error error; /* of a run that is unusable */
    char *trace;            /* That of its first process with OpenCL; NULL unless recorded. */
    char *log;              /* the path of what it has printed */
    char *device_title;     /* of the device in the trace */
    char **environment;     /* the NAME=VALUE of --env */
    bool has_used_opencl;
    bool has_more_traces; /* Further processes have used OpenCL. */
    char *folder;
};

/* Returns the sweep's --set and the values of a point, as `assignments` takes them. */
char **clr_assignments_of_point(const struct clr_sweep *sweep, uint64_t point);
/* Returns only those of variables, and says whether there are others. */
char **clr_variables_of_point(const struct clr_sweep *sweep, uint64_t point, bool *has_patches);

/* Runs the program to its end. Both fail only after a stop signal or clr_live_stop. The second runs
 * as many at once as clr_live_jobs says. */
int clr_live_run(struct clr_live *live, struct clr_live_run *run, struct clr_error *err);
int clr_live_run_all(struct clr_live *live, struct clr_live_run *runs, size_t count,
                     struct clr_error *err);

/* Returns a text to free, or NULL. It is equal for runs with one command, environment and device.
 */
char *clr_live_describe(const struct clr_live *live, const struct clr_live_run *run,
                        struct clr_error *err);

/* Gives it the ending and the status for its `error`. */
void clr_live_run_set_unusable(struct clr_live_run *run);

/* Removes its trace and log too. */
void clr_live_run_clear(struct clr_live_run *run);

#endif
