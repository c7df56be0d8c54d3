/* Recording a program, or a block of the caller's own work, into a trace. The calling process keeps
 * its signals, and only a block changes its environment. */
#ifndef CLREPLAY_RECORD_H
#define CLREPLAY_RECORD_H

#include <clreplay/base.h>

CLR_BEGIN_DECLARATIONS

enum clr_stored_outputs { CLR_STORE_BYTES, CLR_STORE_HASH };

/* CLR_TIMES_AUTO keeps the times of as many calls as leave the trace small, and of all slow ones.
 */
enum clr_recorded_times { CLR_TIMES_AUTO, CLR_TIMES_ALL, CLR_TIMES_NONE };

/* What `interrupt` returns if the program has had the signal already, as from a terminal. */
enum { CLR_SIGNAL_DELIVERED = -1 };

/* The members up to `keep_loader` mean what the flags of `clreplay record` do. */
struct clr_record_options {
    size_t size;
    const char *const *program; /* its command line */
    const char *output;
    const char *const *patches; /* TARGET=VALUE */
    const char *launches, *kernel;
    enum clr_stored_outputs outputs;
    bool force_source, exact_builds, exact;
    bool keep_command_line, keep_padding, keep_loader;

    /* With a log, the program runs unattended: that file gets its stdout and stderr, it has no
     * stdin, and if the caller dies, it is killed and its spool is removed. */
    const char *log;
    double timeout; /* After this many seconds it gets SIGTERM, and then SIGKILL. 0 is never. */

    /* This gets all that the command would say. The calls come one at a time, but with patches
     * some come from other threads. */
    void (*note)(void *context, const char *text);
    /* This is called about every 10 ms. It returns 0, or a signal to send to the program, or
     * CLR_SIGNAL_DELIVERED. After a signal, the program's children are not waited for. */
    int (*interrupt)(void *context);
    void *context;

    const char *const *environment; /* Each is a NAME=VALUE that the program gets as well. */

    enum clr_recorded_times times;
    bool no_sites; /* The trace does not say from where the program made its calls. */
};

struct clr_record_result {
    int code;                  /* the command's exit status */
    const char *const *traces; /* one path for each process that used OpenCL */
    const char *error;         /* NULL, or the first thing that failed: a patch or a recording */
    enum clr_cause cause;      /* of that */
    int program_status;        /* as a shell gives it */
    bool hung;                 /* the timeout stopped the program */
    bool unmatched;            /* `error` says only that a patch has matched nothing */
};

/* Runs the program to its end. It returns NULL only if the program was not started. */
CLR_API struct clr_record_result *clr_record(const struct clr_record_options *options,
                                             struct clr_error *err);

/* A spool is the folder in TMPDIR where a recording is kept until its traces are written. */
struct clr_recover_options {
    size_t size;
    const char *spool;  /* NULL for all that have no recorder */
    const char *output; /* NULL for the names that the traces were to have */
    void (*note)(void *context, const char *text);
    int (*interrupt)(void *context); /* any signal ends the wait for processes that still run */
    void *context;
};

/* Makes traces of what a killed recorder left. It returns NULL if there is no spool to choose. */
CLR_API struct clr_record_result *clr_recover(const struct clr_recover_options *options,
                                              struct clr_error *err);

/* A process can record a stretch of its own OpenCL work, a block, as often as it likes. Call this
 * before its first OpenCL call. It adds clreplay's layer to OPENCL_LAYERS, which other processes
 * then load without effect. As with setenv, no other thread may use the environment meanwhile. It
 * fails if no block could be recorded, and that does no harm. */
CLR_API int clr_record_prepare(struct clr_error *err);

struct clr_block_options {
    size_t size;
    const char *output;
    const char *name; /* what the trace calls the program; the default is its own name */
    bool keep_padding;
    void (*note)(void *context, const char *text); /* Only clr_record_end calls it. */
    void *context;
};

struct clr_block;

/* Both wait for the commands that are under way. The trace has the work of all threads in between,
 * and what that uses of older objects. A process has one block at a time, which its children are
 * not part of. The second frees the block, unless it returns NULL, as it does in a forked child. */
CLR_API struct clr_block *clr_record_begin(const struct clr_block_options *options,
                                           struct clr_error *err);
CLR_API struct clr_record_result *clr_record_end(struct clr_block *block, struct clr_error *err);

CLR_API void clr_record_result_free(struct clr_record_result *result);

CLR_END_DECLARATIONS

#endif
