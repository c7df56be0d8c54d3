/* The supervisor's handle on one worker process, which has loaded one driver. */
#ifndef CLR_REPLAY_SESSION_WORKER_H
#define CLR_REPLAY_SESSION_WORKER_H

#include "replay/protocol/protocol.h"
#include "replay/session/sandbox.h"

#include <uv.h>

/* What all workers of a supervisor share. */
struct clr_worker_host {
    uv_loop_t loop;
    double timeout;   /* seconds without progress after which a worker is hung */
    bool keep_stdout; /* else what kernels print goes to stderr */
    struct clr_sandbox sandbox;
    int log;           /* -1, or the file for all that workers print */
    int caught_signal; /* makes every wait fail */
};

/* Once it has caught one. */
int clr_fail_by_signal(const struct clr_worker_host *host, struct clr_error *err);

struct clr_worker;

struct clr_worker *clr_worker_spawn(struct clr_worker_host *host, const char *library,
                                    struct clr_error *err);

/* Kills it if it still runs. */
void clr_worker_close(void *worker);

void clr_worker_send(struct clr_worker *worker, const struct clr_message *message);

/* Returns 1 with a message that is valid until the next call, 0 once the worker is dead, or -1 on
 * a signal. */
int clr_worker_receive(struct clr_worker *worker, struct clr_message *message,
                       struct clr_error *err);

const struct clr_progress *clr_worker_progress(const struct clr_worker *worker);

/* Of a dead worker: whether the watchdog ended it, and its fate, as in "crashed (Aborted)". */
bool clr_worker_hung(const struct clr_worker *worker);
char *clr_worker_fate(const struct clr_worker *worker);
/* This tells its exit status, and whether it has run into the memory limit. */
struct clr_monitor *clr_worker_monitor(const struct clr_worker *worker);

#endif
