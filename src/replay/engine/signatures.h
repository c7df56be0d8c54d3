/* A patched source must still have the kernel that the trace launches. */
#ifndef CLR_REPLAY_ENGINE_SIGNATURES_H
#define CLR_REPLAY_ENGINE_SIGNATURES_H

#include "replay/engine/device.h"

/* `handle` is NULL if the driver did not find the kernel. Warns of an argument with another type.
 */
int clr_check_signature(const struct clr_device *device, const struct clr_kernel *kernel,
                        cl_kernel handle, struct clr_error *err);

#endif
