/* Listing the OpenCL devices. Their drivers are loaded in worker processes. */
#ifndef CLREPLAY_DEVICES_H
#define CLREPLAY_DEVICES_H

#include <clreplay/replay.h>

CLR_BEGIN_DECLARATIONS

struct clr_device_info {
    const char *id; /* "P:D", as the option `device` takes it */
    const char *platform, *name;
    const char *type;             /* as in "CPU" */
    const char *driver, *version; /* CL_DRIVER_VERSION and CL_DEVICE_VERSION */
    const char *library;
};

/* Calls `visit` for each device. If the option `device` is a driver's path, only that driver is
 * asked. It fails with CLR_CAUSE_NO_DEVICE if there is none. */
CLR_API int clr_walk_devices(const struct clr_replay_options *options,
                             void (*visit)(void *context, const struct clr_device_info *device),
                             void *context, struct clr_error *err);

CLR_END_DECLARATIONS

#endif
