#include "replay/worker/server.h"

#include "patch/ndarray.h"
#include "patch/variables.h"
#include "replay/engine/build_cache.h"
#include "replay/engine/probes.h"
#include "replay/engine/variables.h"
#include "replay/worker/channel.h"
#include "replay/worker/simulator_log.h"

void clr_server_keep(struct clr_server *server, void *state, void (*free_state)(void *state))
{
    if (server->state)
        server->free_state(server->state);
    server->state = state;
    server->free_state = free_state;
    if (server->state_zone && server->state_zone != server->zone)
        msgpack_zone_free(server->state_zone);
    server->state_zone = server->zone;
}

static int read_catalog(struct clr_server *server, struct clr_error *err)
{
    if (server->has_catalog)
        return 0;
    clr_catalog_clear(&server->catalog);
    server->has_catalog = clr_catalog_of(&server->catalog, server->ops, err) == 0 &&
                          clr_reader_check_whole(server->reader, err) == 0;
    return server->has_catalog ? 0 : -1;
}

struct clr_patches *clr_server_patches(struct clr_server *server, struct clr_texts sets,
                                       struct clr_error *err)
{
    struct clr_patches *patches = clr_patches_new((struct clr_patch_tools){
        .catalog = &server->catalog, .probes = server->probes, .note = clr_channel_note_text});

    if (clr_patches_set(patches, sets, err) < 0 || clr_check_variables(sets, err) < 0 ||
        read_catalog(server, err) < 0)
        g_clear_pointer(&patches, clr_patches_free);
    return patches;
}

int clr_server_share(struct clr_server *server, const void *bytes, size_t size,
                     struct clr_error *err)
{
    GArray *sizes = server->shared_sizes;
    unsigned char *shared = clr_shared_memory_map(&server->shared, server->shared_end + size, err);

    if (!shared)
        return -1;
    if (size)
        memcpy(shared + server->shared_end, bytes, size);
    server->shared_end += clr_shared_memory_room(size);
    g_array_append_val(sizes, size);
    server->report->shared_sizes =
        (struct clr_numbers){.count = sizes->len, .items = (void *)sizes->data};
    return 0;
}

int clr_server_share_array(struct clr_server *server, const void *bytes,
                           const struct clr_output_choice *output, struct clr_error *err)
{
    struct clr_ndarray array = clr_ndarray_of_output(output);
    GArray *shapes = server->shared_shapes;

    clr_shapes_add(shapes, &array);
    server->report->shared_shapes = (struct clr_numbers){shapes->len, (void *)shapes->data};
    return clr_server_share(server, bytes, output->size, err);
}

int clr_server_check_fresh(struct clr_server *server, struct clr_error *err)
{
    if (!clr_device_has_used_variables(server->device) && !clr_server_is_worn(server)) {
        clr_forget_builds_that_read_headers(server->device);
        return 0;
    }
    server->report->needs_fresh_worker = true;
    return clr_fail(err, CLR_CANNOT_RUN, "the worker has used program-scope variables");
}

static int open_device(struct clr_server *server, size_t index, struct clr_error *err)
{
    if (index >= server->device_ids->len)
        return clr_fail(err, CLR_CANNOT_RUN, "the driver no longer offers the device");
    server->device = g_new0(struct clr_device, 1);
    clr_device_open(server->device, server->device_ids->pdata[index], server->progress);
    server->device->note = clr_channel_note;
    return clr_simulator_log_open(server->device, err);
}

int clr_serve_load_trace(struct clr_server *server, const struct clr_load_trace_message *request,
                         struct clr_error *err)
{
    clr_server_keep(server, NULL, NULL);
    clr_catalog_clear(&server->catalog);
    server->has_catalog = server->has_survey = false;
    server->progress->all_launches = 0;
    g_clear_pointer(&server->probes, clr_probe_cache_free);
    g_clear_pointer(&server->ops, clr_ops_free);
    clr_reader_close(server->reader);
    server->reader = clr_reader_open(request->trace, err);
    if (!server->reader || (!server->device && open_device(server, request->device, err) < 0))
        return -1;
    server->ops = clr_ops_new(server->reader);
    server->probes = clr_probe_cache_new(clr_device_prober(server->device));
    return 0;
}
