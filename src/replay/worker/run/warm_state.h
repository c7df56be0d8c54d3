/* What a worker keeps from one run of a trace to the next. The builds are the device's. */
#ifndef CLR_REPLAY_WORKER_RUN_WARM_STATE_H
#define CLR_REPLAY_WORKER_RUN_WARM_STATE_H

#include "graph/resolve/catalog.h"
#include "graph/source/probe_cache.h"
#include "replay/worker/run/kept_uploads.h"
#include "replay/worker/server.h"

struct clr_warm_state {
    struct clr_probe_cache *probes;
    struct clr_catalog catalog;
    bool has_catalog;
    /* The device has what the trace needs with any values of its plain arguments. */
    bool meets_plain_needs;

    /* Both are NULL, or those of a run that has reached its end. */
    struct clr_executor *executor;
    struct clr_kept_uploads *uploads;
};

/* Returns the server's state, ready for another run. Fails if only a fresh worker can give the
 * results of a first run. */
struct clr_warm_state *clr_warm_state_of(struct clr_server *server, struct clr_error *err);

/* Reads the catalog, unless that is done. Fails on a file that was cut off, in which a name such as
 * `last` would mean something else. */
int clr_warm_state_read_catalog(struct clr_warm_state *state, struct clr_ops *ops,
                                struct clr_error *err);

void clr_warm_state_drop_executor(struct clr_warm_state *state);

#endif
