/* A session sends requests to a long-lived worker process, and never loads a driver itself: drivers
 * crash, hang and corrupt each other. A worker's death is an outcome like any other. The next
 * request then gets a new worker, to which the session first repeats its trace and its set-up. */
#ifndef CLR_REPLAY_SESSION_SESSION_H
#define CLR_REPLAY_SESSION_SESSION_H

#include "replay/protocol/protocol.h"
#include "replay/session/interrupts.h"
#include "replay/session/sandbox.h"

/* Messages for the user go here. `take` may be NULL. */
struct clr_notes {
    void (*take)(void *context, const char *text);
    void *context;
};

void clr_note(struct clr_notes notes, const char *text);

struct clr_session_options {
    const char *device; /* It is spelled as --device takes it, and may be NULL. */
    double timeout;     /* With 0, no worker is ever taken to be hung. */
    /* Nobody has chosen that timeout, so it does not hold on a simulator or under a wrapper. */
    bool is_default_timeout;
    bool keep_stdout;
    struct clr_notes notes; /* They get each distinct message once. */
    bool keep_log; /* What drivers print goes to the log, and the device is not announced. */
    struct clr_confinement confinement;
    /* NULL, or the patches of one side of a comparison. The session borrows the list, which may
     * change between requests. */
    const struct clr_texts *patches;
    /* Unless it is NULL, the workers of the chosen device run under it. The session borrows it. */
    struct clr_wrapper *wrapper;
    bool leave_signals;
    const struct clr_interrupt_watch *interrupts; /* Unless this is NULL, they end all waits. */
    bool no_device_note;
    /* Unless this is 0, all waits fail from that g_get_monotonic_time on, as if SIGALRM had come.
     */
    gint64 deadline;
};

struct clr_session;

struct clr_found_device {
    struct clr_device_message facts; /* Its platform index counts across drivers. */
    const char *library;
    size_t driver, index_in_driver;
};

/* It catches SIGINT, SIGTERM and SIGHUP unless it is paused, or told to leave them. */
struct clr_session *clr_session_new(const struct clr_session_options *options);
void clr_session_free(struct clr_session *session);

/* A session that outlasts a call of the library is paused until the next. It then forgets its notes
 * and any signal, and drops a worker that has died in between. */
void clr_session_pause(struct clr_session *session);
void clr_session_resume(struct clr_session *session);

/* Whether this process is a forked child of the session's owner. It must then leave it alone. */
bool clr_session_is_inherited(const struct clr_session *session);

void clr_session_note(struct clr_session *session, const char *text);

/* A worker can open only the files that are granted here. */
struct clr_grants *clr_session_grants(struct clr_session *session);

/* Returns an array of struct clr_found_device, which the session owns. Fails if it would be empty.
 */
const GArray *clr_session_devices(struct clr_session *session, struct clr_error *err);

/* Checks that the trace opens, chooses the device for all requests, and loads the trace. With
 * NULL for that, it only chooses. */
const struct clr_found_device *clr_session_choose(struct clr_session *session, const char *trace,
                                                  struct clr_error *err);

const struct clr_found_device *clr_session_device(const struct clr_session *session);

/* Whether that is the loaded file, unchanged. */
bool clr_session_has_trace(const struct clr_session *session, const char *trace);

/* Later requests are about this trace. Unless it is the loaded file, unchanged, the set-up is
 * dropped, and the worker forgets what it kept of the old trace. */
int clr_session_load(struct clr_session *session, const char *trace, struct clr_error *err);

/* Traces that a session loads share its worker and its kernel cache, which suits derived ones. Call
 * this before a trace that may be from someone else. */
int clr_session_isolate(struct clr_session *session, const char *trace, struct clr_error *err);

/* Sends this before the next request, and again to each new worker. If it fails, that is the
 * outcome of the request after it. The session borrows it, and reads it each time. */
void clr_session_set_up(struct clr_session *session, const struct clr_message *request);

/* Ends the worker, so that the next request gets a fresh one. One that has served nothing stays. */
void clr_session_renew(struct clr_session *session);

bool clr_session_is_wrapped(const struct clr_session *session);

/* Under a wrapper, this lets an idle worker end, and waits for the wrapper's status. The outcome of
 * the latest request stays valid. */
void clr_session_retire_worker(struct clr_session *session);

/* Whether the next request goes to the worker that served the last one. */
bool clr_session_is_warm(const struct clr_session *session);

/* The resident memory of its worker, or 0 if it has none. */
uint64_t clr_session_resident_bytes(const struct clr_session *session);

/* Its texts are valid until the session's next request. */
struct clr_outcome {
    bool hung;     /* The watchdog has ended the worker. */
    bool was_left; /* The user has quit gdb before the request's end. */
    /* For a dead worker, this is a failure that names the last command started. */
    struct clr_report_message report;
    struct clr_progress progress;
};

/* Gets the messages that answer a request. A failure ends the wait, and the worker. */
struct clr_listener {
    int (*take)(void *context, const struct clr_message *message, struct clr_error *err);
    void *context;
};

struct clr_texts clr_session_patches(const struct clr_session *session);
double clr_session_timeout(const struct clr_session *session);
/* What the latest request has found unrecorded, even if its worker died. Valid until the next. */
struct clr_texts clr_session_gaps(const struct clr_session *session);

/* This is for running other processes under the same rules: see process.h. */
struct clr_worker_host *clr_session_host(struct clr_session *session);

/* If the report is of the latest death of a worker, this returns where its threads stood, to free,
 * as report/backtrace.h takes it. Otherwise it returns NULL. It takes a moment. */
char *clr_session_backtrace(struct clr_session *session, const struct clr_report_message *report);

/* Returns the end of what the latest worker has printed. */
char *clr_session_log(const struct clr_session *session);

/* Fails only if the session does: it got a signal, or cannot start a worker or take a message. */
int clr_session_ask(struct clr_session *session, const struct clr_message *request,
                    struct clr_listener listener, struct clr_outcome *outcome,
                    struct clr_error *err);

/* These are the two halves of that, so that several sessions can work at once. */
int clr_session_send(struct clr_session *session, const struct clr_message *request,
                     struct clr_error *err);
int clr_session_follow(struct clr_session *session, struct clr_listener listener,
                       struct clr_outcome *outcome, struct clr_error *err);

/* Returns the start of the shared memory, for `size` bytes that the next request is to take. */
unsigned char *clr_session_map(struct clr_session *session, size_t size, struct clr_error *err);

/* Finds the `count` arrays that a report says are in shared memory, until the next request. */
int clr_session_shared_arrays(struct clr_session *session, const struct clr_report_message *report,
                              size_t count, const void **arrays, struct clr_error *err);

/* These fail with a report's own failure, and for an answer that no sound worker sends. */
int clr_report_error(const struct clr_report_message *report, struct clr_error *err);
int clr_fail_garbled(struct clr_error *err);

#endif
