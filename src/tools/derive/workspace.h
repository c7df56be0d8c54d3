/* Makes traces from traces, in a temporary folder, on one supervisor's device. */
#ifndef CLR_TOOLS_DERIVE_WORKSPACE_H
#define CLR_TOOLS_DERIVE_WORKSPACE_H

#include "base/scratch.h"
#include "graph/source/probe_cache.h"
#include "replay/session/session.h"
#include "replay/worker/derive/observe_job.h"
#include "tools/derive/device_results.h"

/* Zeroed, it is closed. */
struct clr_workspace {
    /* These three are NULL if the machine has no device. */
    struct clr_session *supervisor;
    const struct clr_found_device *device;
    struct clr_probe_cache *probes;

    struct clr_reader *reader; /* of the trace that it was opened for */
    double timeout;
    struct clr_scratch scratch;
    unsigned files;
    GHashTable *failed_probes; /* a set of digests, as the cache asks again after a failure */
    struct clr_error stop;     /* a signal that came while the cache was asking */
};

/* Chooses a device for the trace. That there is none is an error only if the options name one or
 * `needs_device` is set. The workspace must not move; close it even after a failure. */
int clr_workspace_open(struct clr_workspace *workspace, const struct clr_session_options *options,
                       const char *trace, bool needs_device, struct clr_error *err);
/* Removes the folder. */
void clr_workspace_close(struct clr_workspace *workspace);

/* These change the device, and keep the folder. */
int clr_workspace_choose(struct clr_workspace *workspace, const struct clr_session_options *options,
                         const char *trace, struct clr_error *err);
void clr_workspace_drop_device(struct clr_workspace *workspace);

/* A new name in the folder. */
char *clr_workspace_path(struct clr_workspace *workspace);

/* Removes a file of the folder and frees its name, which may be NULL. */
void clr_workspace_discard(char *path);

/* These return the new trace's path, or NULL. The first gives the launches from `first` to `last`,
 * which may be UINT64_MAX, and expects nothing of them; the second has this device's outputs. */
char *clr_workspace_cut(struct clr_workspace *workspace, const char *trace, uint64_t first,
                        uint64_t last, struct clr_error *err);
char *clr_workspace_refresh(struct clr_workspace *workspace, const char *trace,
                            struct clr_error *err);

/* One replay on this supervisor's device; NULL if it fails. `margin` is for CLR_OBSERVE_BOUNDS. */
struct clr_device_results *clr_workspace_observe(struct clr_workspace *workspace,
                                                 struct clr_session *supervisor, const char *trace,
                                                 enum clr_observe_part part, size_t margin,
                                                 struct clr_error *err);

/* Fails if a signal has kept the cache from answering. */
static inline int clr_workspace_check(const struct clr_workspace *workspace, struct clr_error *err)
{
    if (workspace->stop.code)
        *err = workspace->stop;
    return workspace->stop.code ? -1 : 0;
}

/* Copies a trace out of the folder. */
int clr_workspace_deliver(const char *trace, const char *path, struct clr_error *err);

#endif
