/* A worker's process, and a thread of the host that stays with it: the thread opens the files that
 * the worker asks for, passes on what it prints, and ends it if it takes too much memory. */
#ifndef CLR_REPLAY_SESSION_MONITOR_H
#define CLR_REPLAY_SESSION_MONITOR_H

#include "base/process.h"
#include "replay/session/grants.h"

struct clr_monitor_options {
    /* The socket for files is added to its descriptors. */
    struct clr_process_options process;
    struct clr_grants *grants;
    uint64_t memory_limit; /* This is in bytes of resident memory, or 0 for no limit. */
    /* It gets pipes in place of its stdout and stderr. With the real ones it could read from a
     * terminal, or cut a log file short. */
    bool relays_output;
    int first_relayed; /* Unless it is 0, those two have the numbers from this on. */
};

struct clr_monitor;

struct clr_monitor *clr_monitor_start(const struct clr_monitor_options *options,
                                      struct clr_error *err);

/* Kills the process and all that it has started, and discards its unfinished outputs. */
void clr_monitor_close(struct clr_monitor *monitor);

/* This is for waiting and for signals. Do not close it. */
struct clr_process *clr_monitor_process(struct clr_monitor *monitor);

/* Waits until all that the process has printed so far has been passed on, or a signal comes. */
void clr_monitor_flush(struct clr_monitor *monitor);

uint64_t clr_monitor_resident_bytes(const struct clr_monitor *monitor);

/* Fails if the process was ended for its use of memory. */
int clr_monitor_check_memory(const struct clr_monitor *monitor, struct clr_error *err);

#endif
