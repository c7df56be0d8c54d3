#include "replay/worker/run/warm_state.h"

#include "replay/engine/probes.h"

void clr_warm_state_drop_executor(struct clr_warm_state *state)
{
    g_clear_pointer(&state->executor, clr_executor_free);
    g_clear_pointer(&state->uploads, clr_kept_uploads_free);
}

static void free_state(void *pointer)
{
    struct clr_warm_state *state = pointer;

    clr_warm_state_drop_executor(state);
    clr_catalog_clear(&state->catalog);
    clr_probe_cache_free(state->probes);
    g_free(state);
}

struct clr_warm_state *clr_warm_state_of(struct clr_server *server, struct clr_error *err)
{
    struct clr_warm_state *state = server->state;

    if (server->free_state != free_state) {
        state = g_new0(struct clr_warm_state, 1);
        state->probes = clr_probe_cache_new(clr_device_prober(server->device));
        clr_server_keep(server, state, free_state);
    }
    if (state->executor && clr_executor_restart(state->executor, err) < 0)
        return NULL;
    if (state->uploads)
        clr_kept_uploads_restart(state->uploads);
    return clr_server_check_fresh(server, err) < 0 ? NULL : state;
}

int clr_warm_state_read_catalog(struct clr_warm_state *state, struct clr_ops *ops,
                                struct clr_error *err)
{
    if (state->has_catalog)
        return 0;
    clr_catalog_clear(&state->catalog);
    if (clr_catalog_of(&state->catalog, ops, err) < 0 ||
        clr_reader_check_whole(clr_ops_reader(ops), err) < 0)
        return -1;
    state->has_catalog = true;
    return 0;
}
