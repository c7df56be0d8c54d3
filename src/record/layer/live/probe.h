/* Runs a probe: a small kernel that tells a patch how the device lays out a type. It runs on the
 * program's own device, and is not recorded. */
#ifndef CLR_RECORD_LAYER_LIVE_PROBE_H
#define CLR_RECORD_LAYER_LIVE_PROBE_H

#include "record/layer/state/driver.h"

struct probe_site {
    cl_context context;
    cl_device_id device;
};

/* The kernel reads and writes `buffer`. If the source does not build, *log is a text to free. */
cl_int probe_run(struct probe_site site, const char *source, const char *options, void *buffer,
                 size_t size, char **log);

#endif
