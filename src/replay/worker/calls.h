/* The worker's side of a replay of the program's own calls, for a run and for a comparison. */
#ifndef CLR_REPLAY_WORKER_CALLS_H
#define CLR_REPLAY_WORKER_CALLS_H

#include "replay/engine/calls/player.h"
#include "replay/worker/server.h"

struct clr_calls_job {
    /* The caller sets these. `bytes` is NULL for an output that is not known to be there. */
    struct clr_server *server;
    bool checks_builds; /* Programs that no launch needs are built too. */
    struct clr_options_change options;
    bool tells_user; /* Calls that differ get a note. */
    int (*take_output)(void *context, const struct clr_action *check, const void *bytes,
                       struct clr_error *err);
    void *context;

    uint64_t calls_differing; /* It counts those that fail a run against the recording. */
    struct clr_call_replay replay;
    bool is_own_driver;
    GHashTable *told[2]; /* These sets have the deviations that were sent, by whether they fail. */
};

/* Sets *has_calls to whether this request is to replay the trace's calls. If the trace has calls
 * that the device cannot take, it tells the user. */
int clr_choose_calls(struct clr_server *server, bool *has_calls, struct clr_error *err);

/* Checks the device's limits, and replays. Each deviation goes to the session as a difference. */
int clr_replay_calls(struct clr_calls_job *job, struct clr_error *err);

/* Fails, so that the session asks for the portable replay, for this reason. */
int clr_give_up_calls(struct clr_server *server, const char *reason, struct clr_error *err);

#endif
