#include "cli/cli.h"

static void show(void *list, const struct clr_device_info *device)
{
    json_array_append_new(
        list,
        json_pack("{ss so so so so so so}", "id", device->id, "platform",
                  json_of_text(device->platform), "name", json_of_text(device->name), "type",
                  json_of_text(device->type), "driver", json_of_text(device->driver), "version",
                  json_of_text(device->version), "library", json_of_text(device->library)));
    if (!wants_json)
        print("%s  %s  %s  (%s %s)\n", device->id, device->type, device->name, device->platform,
              device->driver);
}

int command_devices(struct clr_arguments *arguments, struct clr_error *err)
{
    json_auto_t *list = json_array();

    if (clr_walk_devices(given_options(arguments), show, list, err) < 0)
        return -1;
    if (wants_json)
        print_json(json_pack("{sO}", "devices", list));
    return CLR_OK;
}
