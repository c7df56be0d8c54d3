/* A session sends requests to a long-lived worker process, and never loads a driver itself: drivers
 * crash, hang and corrupt each other. A worker's death is an outcome like any other. The next
 * request then gets a new worker, to which the session first repeats its trace and its set-up. */
#ifndef CLR_REPLAY_SESSION_SESSION_H
#define CLR_REPLAY_SESSION_SESSION_H

#include "replay/protocol/protocol.h"
#include "replay/session/sandbox.h"

/* Where messages for the user go; `take` may be NULL. */
struct clr_notes {
    void (*take)(void *context, const char *text);
    void *context;
};

void clr_note(struct clr_notes notes, const char *text);

struct clr_session_options {
    const char *device; /* as --device takes it; may be NULL */
    double timeout;     /* 0 for none */
    bool keep_stdout;
    struct clr_notes notes; /* get each distinct message once */
    bool keep_log; /* what drivers print goes to the log, and the device is not announced */
    struct clr_confinement confinement;
    bool leave_signals;
    /* By g_get_monotonic_time, or 0. From then on all waits fail, as if SIGALRM had come. */
    gint64 deadline;
};

struct clr_session;

struct clr_found_device {
    struct clr_device_message facts; /* with the platform index counted across drivers */
    const char *library;
    size_t driver, index_in_driver;
};

/* Catches SIGINT, SIGTERM and SIGHUP while it lives, unless told to leave them. */
struct clr_session *clr_session_new(const struct clr_session_options *options);
void clr_session_free(struct clr_session *session);
void clr_session_note(struct clr_session *session, const char *text);

/* A worker can open only the files that are granted here. */
struct clr_grants *clr_session_grants(struct clr_session *session);

/* An array of struct clr_found_device, which the session owns. Fails if it would be empty. */
const GArray *clr_session_devices(struct clr_session *session, struct clr_error *err);

/* Checks that the trace opens, chooses the device for all requests, and loads the trace. */
const struct clr_found_device *clr_session_choose(struct clr_session *session, const char *trace,
                                                  struct clr_error *err);

/* Later requests are about this trace. Unless it is the loaded file, unchanged, the set-up is
 * dropped, and the worker forgets what it kept of the old trace. */
int clr_session_load(struct clr_session *session, const char *trace, struct clr_error *err);

/* Sends this before the next request, and again to each new worker. If it fails, that is the
 * outcome of the request after it. The session borrows it, and reads it each time. */
void clr_session_set_up(struct clr_session *session, const struct clr_message *request);

/* Ends the worker, so that the next request gets a fresh one. One that has served nothing stays. */
void clr_session_renew(struct clr_session *session);

/* Its texts are valid until the session's next request. */
struct clr_outcome {
    bool hung; /* the watchdog ended the worker */
    /* For a dead worker, a failure that names the last command started. */
    struct clr_report_message report;
    struct clr_progress progress;
};

/* Gets the messages that answer a request. It may return 1 to pause. */
struct clr_listener {
    int (*take)(void *context, const struct clr_message *message, struct clr_error *err);
    void *context;
};

/* From a listener: answers the worker. */
void clr_session_reply(struct clr_session *session, const struct clr_message *message);

double clr_session_timeout(const struct clr_session *session);

/* For other processes in the same loop. */
struct clr_worker_host *clr_session_host(struct clr_session *session);

/* The end of what the latest worker has printed. */
char *clr_session_log(const struct clr_session *session);

/* Fails only if the session does: it got a signal, or cannot start a worker or take a message. */
int clr_session_ask(struct clr_session *session, const struct clr_message *request,
                    struct clr_listener listener, struct clr_outcome *outcome,
                    struct clr_error *err);

/* The two halves of that, so that several sessions can work at once. The second returns 1, with no
 * outcome, if the listener pauses. */
int clr_session_send(struct clr_session *session, const struct clr_message *request,
                     struct clr_error *err);
int clr_session_start(struct clr_session *session, const struct clr_job_message *job,
                      struct clr_error *err);
int clr_session_follow(struct clr_session *session, struct clr_listener listener,
                       struct clr_outcome *outcome, struct clr_error *err);

/* Fails only if the session does: it got a signal, or cannot start a worker or take a message.
 */
int clr_session_run(struct clr_session *session, const struct clr_job_message *job,
                    struct clr_listener listener, struct clr_outcome *outcome,
                    struct clr_error *err);

#endif
