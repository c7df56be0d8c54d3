/* What the worker keeps between requests, and the function that serves each kind of request. */
#ifndef CLR_REPLAY_WORKER_SERVER_H
#define CLR_REPLAY_WORKER_SERVER_H

#include "graph/calls/survey.h"
#include "graph/resolve/ops.h"
#include "patch/outputs.h"
#include "replay/engine/device.h"
#include "replay/protocol/shared_memory.h"

struct clr_server {
    const GPtrArray *device_ids;
    struct clr_progress *progress;
    struct clr_device *device;
    struct clr_shared_memory shared;

    /* These are of the loaded trace. */
    struct clr_reader *reader;
    struct clr_ops *ops;
    struct clr_probe_cache *probes;
    struct clr_catalog catalog; /* The first patches read it. */
    bool has_catalog;
    struct clr_survey survey; /* The first replay of the calls reads it. */
    bool has_survey;
    struct clr_player *player; /* It is NULL until calls are replayed, which spends the worker. */

    /* These belong to the current request. The server sends the report once the request has been
     * served, and puts the error into it. */
    bool careful, portable;
    enum clr_pointer_trust pointers;
    struct clr_report_message *report;
    msgpack_zone *zone; /* It holds the request's texts and lists. */
    GArray *shared_sizes, *shared_shapes;
    size_t shared_end;

    /* See clr_server_keep. */
    void *state;
    void (*free_state)(void *state);
    msgpack_zone *state_zone;
};

/* Keeps `state` for later requests, until another is kept or another trace is loaded. The texts and
 * lists of the current request last as long, but its struct does not. */
void clr_server_keep(struct clr_server *server, void *state, void (*free_state)(void *state));

/* Returns those patches for the loaded trace, which are not ready yet. Fails on a file that was cut
 * off, in which a name such as `last` would mean something else. */
struct clr_patches *clr_server_patches(struct clr_server *server, struct clr_texts sets,
                                       struct clr_error *err);

/* Puts the bytes into shared memory, after those of earlier calls in this request, and their size
 * into the report. */
int clr_server_share(struct clr_server *server, const void *bytes, size_t size,
                     struct clr_error *err);

/* Does the same, and puts the output's shape into the report too: see patch/ndarray.h. */
int clr_server_share_array(struct clr_server *server, const void *bytes,
                           const struct clr_output_choice *output, struct clr_error *err);

/* Each variant of a program leaves something behind, in the driver and in the cache of probes. So
 * after many of them, a warm worker should make way for a fresh one. */
static inline bool clr_server_is_worn(const struct clr_server *server)
{
    enum { MAX_PATCHED_BUILDS = 1024 };

    return server->device->patched_builds > MAX_PATCHED_BUILDS;
}

/* Fails, and asks the session for a fresh worker, if an executor that has been freed or restarted
 * has used program-scope variables, or if this one is worn. Not every driver lets variables start
 * anew, and a new process costs less than a new build. Otherwise the builds that have run are kept
 * from here on, but for those whose headers may have changed. */
int clr_server_check_fresh(struct clr_server *server, struct clr_error *err);

#define CLR_DECLARE_HANDLER(KIND, name) \
    int clr_serve_##name(struct clr_server *server, const struct clr_##name##_message *request, \
                         struct clr_error *err);
CLR_REQUESTS(CLR_DECLARE_HANDLER)

#endif
