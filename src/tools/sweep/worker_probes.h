/* Lets the host ask a device's compiler for layouts, through a worker that starts when the first is
 * needed. */
#ifndef CLR_TOOLS_SWEEP_WORKER_PROBES_H
#define CLR_TOOLS_SWEEP_WORKER_PROBES_H

#include "graph/source/probe_cache.h"
#include "replay/session/session.h"

struct clr_worker_probes {
    /* The caller sets these before the first question. The trace chooses the device. */
    struct clr_session_options options;
    const char *trace;

    struct clr_session *session;
    struct clr_probe_cache *cache;
};

/* The struct must not move afterwards. */
void clr_worker_probes_init(struct clr_worker_probes *probes, struct clr_session_options options);
void clr_worker_probes_clear(struct clr_worker_probes *probes);

#endif
