/* Runs jobs in worker processes and never loads a driver itself: drivers crash, hang and corrupt
 * each other. A worker's death is an outcome like any other. */
#ifndef CLR_REPLAY_SESSION_SESSION_H
#define CLR_REPLAY_SESSION_SESSION_H

#include "replay/protocol/protocol.h"

/* Where messages for the user go; `take` may be NULL. */
struct clr_notes {
    void (*take)(void *context, const char *text);
    void *context;
};

void clr_note(struct clr_notes notes, const char *text);

struct clr_supervisor_options {
    const char *device; /* as --device takes it; may be NULL */
    double timeout;     /* 0 for none */
    bool keep_stdout;
    struct clr_notes notes; /* get each distinct message once */
    bool keep_log; /* what drivers print goes to the log, and the device is not announced */
    bool sandbox;
    bool leave_signals;
    /* By g_get_monotonic_time, or 0. From then on all waits fail, as if SIGALRM had come. */
    gint64 deadline;
};

struct clr_supervisor;

struct clr_found_device {
    struct clr_device_message facts; /* with the platform index counted across drivers */
    const char *library;
    size_t driver, index_in_driver;
};

/* Catches SIGINT, SIGTERM and SIGHUP while it lives, unless told to leave them. */
struct clr_supervisor *clr_supervisor_new(const struct clr_supervisor_options *options);
void clr_supervisor_free(struct clr_supervisor *supervisor);
void clr_supervisor_note(struct clr_supervisor *supervisor, const char *text);

/* An array of struct clr_found_device, which the supervisor owns. Fails if it would be empty. */
const GArray *clr_supervisor_devices(struct clr_supervisor *supervisor, struct clr_error *err);

/* Checks that the trace opens, and chooses the device for all jobs. */
const struct clr_found_device *clr_supervisor_choose(struct clr_supervisor *supervisor,
                                                     const char *trace, struct clr_error *err);

/* Its texts are valid until the supervisor's next job. */
struct clr_outcome {
    bool hung; /* the watchdog ended the worker */
    /* For a dead worker, a failure that names the last command started. */
    struct clr_report_message report;
    struct clr_progress progress;
};

/* Gets the messages that are particular to a kind of job. It may return 1 to pause. */
struct clr_listener {
    int (*take)(void *context, const struct clr_message *message, struct clr_error *err);
    void *context;
};

/* From a listener: answers the worker. */
void clr_supervisor_send(struct clr_supervisor *supervisor, const struct clr_message *message);

/* For other processes in the same loop. */
struct clr_worker_host *clr_supervisor_host(struct clr_supervisor *supervisor);

/* The end of what the latest worker has printed. */
char *clr_supervisor_log(const struct clr_supervisor *supervisor);

/* The two halves of the next, so that several supervisors' jobs can run at once. The second returns
 * 1, with no outcome, if the listener pauses. */
int clr_supervisor_start(struct clr_supervisor *supervisor, const struct clr_job_message *job,
                         struct clr_error *err);
int clr_supervisor_follow(struct clr_supervisor *supervisor, struct clr_listener listener,
                          struct clr_outcome *outcome, struct clr_error *err);

/* Fails only if the supervisor does: it got a signal, or cannot start a worker or take a message.
 */
int clr_supervisor_run(struct clr_supervisor *supervisor, const struct clr_job_message *job,
                       struct clr_listener listener, struct clr_outcome *outcome,
                       struct clr_error *err);

#endif
