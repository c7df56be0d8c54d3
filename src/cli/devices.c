#include "cli/cli.h"

static json_t *device_json(const struct clr_found_device *device)
{
    const struct clr_device_message *facts = &device->facts;
    g_autofree char *id = g_strdup_printf("%zu:%zu", facts->platform_index, facts->index);

    return json_pack("{ss so so so so so so}", "id", id, "platform", json_text(facts->platform),
                     "name", json_text(facts->name), "type", json_text(facts->type), "driver",
                     json_text(facts->driver), "version", json_text(facts->version), "library",
                     json_text(device->library));
}

static void list_devices(const GArray *devices)
{
    json_t *list = json_array();

    for (guint i = 0; i < devices->len; i++) {
        const struct clr_found_device *device = &g_array_index(devices, struct clr_found_device, i);
        const struct clr_device_message *facts = &device->facts;

        json_array_append_new(list, device_json(device));
        if (!wants_json)
            print("%zu:%zu  %s  %s  (%s %s)\n", facts->platform_index, facts->index, facts->type,
                  facts->name, facts->platform, facts->driver);
    }
    if (wants_json)
        print_json(json_pack("{sO}", "devices", list));
    json_decref(list);
}

int command_devices(struct clr_arguments *arguments, struct clr_error *err)
{
    struct clr_session_options options = given_session(arguments);
    struct clr_session *session = clr_session_new(&options);
    const GArray *devices = clr_session_devices(session, err);

    if (devices)
        list_devices(devices);
    clr_session_free(session);
    return devices ? CLR_OK : -1;
}
