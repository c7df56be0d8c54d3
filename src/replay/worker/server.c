#include "replay/worker/server.h"

#include "replay/worker/channel.h"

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

static int open_device(struct clr_server *server, size_t index, struct clr_error *err)
{
    g_autofree struct clr_device *device = g_new0(struct clr_device, 1);

    if (index >= server->device_ids->len)
        return clr_fail(err, CLR_CANNOT_RUN, "the driver no longer offers the device");
    if (clr_device_open(device, server->device_ids->pdata[index], server->progress, err) < 0)
        return -1;
    device->note = clr_channel_note;
    server->device = g_steal_pointer(&device);
    return 0;
}

int clr_serve_load_trace(struct clr_server *server, const struct clr_load_trace_message *request,
                         struct clr_error *err)
{
    clr_server_keep(server, NULL, NULL);
    g_clear_pointer(&server->ops, clr_ops_free);
    clr_reader_close(server->reader);
    server->reader = clr_reader_open(request->trace, err);
    if (!server->reader)
        return -1;
    server->ops = clr_ops_new(server->reader);
    return server->device ? 0 : open_device(server, request->device, err);
}
