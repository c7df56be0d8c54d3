/* Small kernels that ask the device what only its compiler or runtime knows. */
#ifndef CLR_REPLAY_ENGINE_PROBES_H
#define CLR_REPLAY_ENGINE_PROBES_H

#include "graph/source/probe_cache.h"
#include "replay/engine/device.h"

/* The device must outlive it. */
struct clr_prober clr_device_prober(struct clr_device *device);

/* Fills in the local size that the driver picks for a range that leaves it open. A GPU may pick
 * another for the real kernel. */
int clr_probe_local_size(struct clr_device *device, struct clr_range *range, struct clr_error *err);

#endif
