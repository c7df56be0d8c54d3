/* A session's handle on one worker process, which has loaded one driver. */
#ifndef CLR_REPLAY_SESSION_WORKER_H
#define CLR_REPLAY_SESSION_WORKER_H

#include "replay/protocol/shared_memory.h"
#include "replay/protocol/stacks.h"
#include "replay/session/interrupts.h"
#include "replay/session/sandbox.h"

/* What all workers of a session share. */
struct clr_worker_host {
    double timeout;   /* A worker is hung after this many seconds without progress. */
    bool keep_stdout; /* Without this, what kernels print goes to stderr. */
    int log;          /* Unless this is -1, it is the file for all that workers print. */
    bool is_cpu_idle; /* The chosen device is no CPU. */
    struct clr_sandbox sandbox;
    struct clr_shared_memory shared;

    bool catches_signals;
    bool ignores_interrupts; /* Ctrl-C is meant for gdb. */
    const struct clr_interrupt_watch *interrupts;
    gint64 deadline;   /* See struct clr_session_options. */
    int caught_signal; /* Once this is set, every wait fails. */
};

/* Looks for a stop signal and at the deadline, and returns `caught_signal`. */
int clr_check_for_stop(struct clr_worker_host *host);
int clr_fail_by_signal(const struct clr_worker_host *host, struct clr_error *err);

struct clr_worker;

/* The wrapper may be NULL. */
struct clr_worker *clr_worker_spawn(struct clr_worker_host *host, const char *library,
                                    struct clr_wrapper *wrapper, struct clr_error *err);

/* Lets a wrapped worker that is between requests end by itself, and waits for its wrapper, which
 * then has its status. The worker's latest message stays valid. */
void clr_worker_retire(struct clr_worker *worker);

/* Kills it if it still runs. */
void clr_worker_close(void *worker);

/* Between requests, this is false only if the worker has died or gone wrong. */
bool clr_worker_is_idle(const struct clr_worker *worker);

/* What the socket cannot take at once goes out during the next receive. */
void clr_worker_send(struct clr_worker *worker, const struct clr_message *message);

enum clr_reception {
    CLR_WAIT_STOPPED, /* A signal has come, and the error is set. */
    CLR_WORKER_ENDED,
    CLR_RECEIVED, /* The message is valid until the next call. */
};

/* The watchdog runs only in here, so an idle worker is never taken to be hung. */
enum clr_reception clr_worker_receive(struct clr_worker *worker, struct clr_message *message,
                                      struct clr_error *err);

const struct clr_progress *clr_worker_progress(const struct clr_worker *worker);

const struct clr_stacks *clr_worker_stacks(const struct clr_worker *worker);
/* Returns a new descriptor of the page that has both, or -1. */
int clr_worker_keep_page(const struct clr_worker *worker);

/* These tell of a dead worker whether the watchdog has ended it, and its fate, as in "crashed
 * (Aborted)". */
bool clr_worker_hung(const struct clr_worker *worker);
char *clr_worker_fate(const struct clr_worker *worker);
/* This is the signal that has ended it, or 0. A wrapper's own status need not tell. */
int clr_worker_signal(const struct clr_worker *worker);
/* This tells its exit status, and whether it has run into the memory limit. */
struct clr_monitor *clr_worker_monitor(const struct clr_worker *worker);

#endif
