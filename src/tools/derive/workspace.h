/* A temporary folder and a device, with which traces are made from traces. */
#ifndef CLR_TOOLS_DERIVE_WORKSPACE_H
#define CLR_TOOLS_DERIVE_WORKSPACE_H

#include "base/scratch.h"
#include "graph/source/probe_cache.h"
#include "replay/session/session.h"
#include "tools/derive/device_results.h"

/* A zeroed one is closed. */
struct clr_workspace {
    /* These three are NULL if the machine has no device. */
    struct clr_session *session;
    const struct clr_found_device *device;
    struct clr_probe_cache *probes;

    struct clr_reader *reader; /* It reads the trace that the workspace was opened for. */
    struct clr_scratch scratch;
    unsigned files;
    GHashTable
        *failed_probes;    /* The cache asks again after a failure, so this has their digests. */
    struct clr_error stop; /* It is set if a signal came while a probe ran. */
};

/* Chooses a device for the trace. That there is none is an error only if the options name one or
 * `needs_device` is set. The workspace must not move; close it even after a failure. */
int clr_workspace_open(struct clr_workspace *workspace, const struct clr_session_options *options,
                       const char *trace, bool needs_device, struct clr_error *err);
void clr_workspace_close(struct clr_workspace *workspace);

/* These change the device, and keep the folder. */
int clr_workspace_choose(struct clr_workspace *workspace, const struct clr_session_options *options,
                         const char *trace, struct clr_error *err);
void clr_workspace_drop_device(struct clr_workspace *workspace);

/* Returns a new name in the folder. */
char *clr_workspace_path(struct clr_workspace *workspace);

/* Removes a file of the folder and frees its name, which may be NULL. */
void clr_workspace_discard(char *path);

/* Copies a trace out of the folder. */
int clr_workspace_deliver(const char *trace, const char *path, struct clr_error *err);

/* Both return the path of a new trace, or NULL. The first has the launches from `first` to `last`,
 * which may be UINT64_MAX, and expects nothing of them. The second expects this device's outputs.
 */
char *clr_workspace_cut(struct clr_workspace *workspace, const char *trace, uint64_t first,
                        uint64_t last, struct clr_error *err);
char *clr_workspace_refresh(struct clr_workspace *workspace, const char *trace,
                            struct clr_error *err);

/* This is a cut from launch 0 that keeps the uploads and fills before that as they are. */
char *clr_workspace_truncate(struct clr_workspace *workspace, const char *trace, uint64_t last,
                             struct clr_error *err);

/* Replays the trace on the session's device. NULL if that fails. Only CLR_OBSERVE_BOUNDS has a use
 * for `margin`. */
struct clr_device_results *clr_workspace_observe(struct clr_workspace *workspace,
                                                 struct clr_session *session, const char *trace,
                                                 enum clr_observe_part part, size_t margin,
                                                 struct clr_error *err);

static inline struct clr_device_results *clr_workspace_replay(struct clr_workspace *workspace,
                                                              const char *trace,
                                                              enum clr_observe_part part,
                                                              struct clr_error *err)
{
    return clr_workspace_observe(workspace, workspace->session, trace, part, 0, err);
}

/* The `run` of the workspace's struct clr_prober. */
enum clr_probe_outcome clr_workspace_probe(void *context, struct clr_program *probe, void *answer,
                                           size_t size, struct clr_error *err);

/* The users of a probe go on without its answer. This fails if a signal was the reason. */
int clr_workspace_check(const struct clr_workspace *workspace, struct clr_error *err);

/* A replay that fails is often an answer. One that a signal or the deadline has stopped is not. */
static inline bool clr_was_stopped(const struct clr_error *err)
{
    return err->code > CLR_SIGNALLED;
}

#endif
