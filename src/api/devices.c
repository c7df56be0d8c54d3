#include "api/objects.h"
#include "base/host.h"

static void show(const struct clr_found_device *device,
                 void (*visit)(void *context, const struct clr_device_info *device), void *context)
{
    const struct clr_device_message *facts = &device->facts;
    g_autofree char *id = g_strdup_printf("%zu:%zu", facts->platform_index, facts->index);
    locale_t own = uselocale(clr_host_locale());

    visit(context, &(struct clr_device_info){.id = id,
                                             .platform = facts->platform,
                                             .name = facts->name,
                                             .type = facts->type,
                                             .driver = facts->driver,
                                             .version = facts->version,
                                             .library = device->library});
    uselocale(own);
}

int clr_walk_devices(const struct clr_replay_options *options,
                     void (*visit)(void *context, const struct clr_device_info *device),
                     void *context, struct clr_error *err)
{
    struct clr_replay *replay = clr_replay_new(NULL, options, err);
    struct clr_session *session;
    const GArray *devices;

    if (!replay)
        return -1;
    clr_replay_begin_tool(replay);
    session = clr_session_new(&replay->options);
    devices = clr_session_devices(session, err);
    for (guint i = 0; devices && i < devices->len; i++)
        show(&g_array_index(devices, struct clr_found_device, i), visit, context);
    clr_session_free(session);
    clr_replay_end_tool(replay);
    clr_replay_free(replay);
    return devices ? 0 : -1;
}
