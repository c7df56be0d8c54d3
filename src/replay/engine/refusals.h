/* A driver that refuses what the recording's driver ran is at fault, unless it states a limit that
 * the command exceeds. */
#ifndef CLR_REPLAY_ENGINE_REFUSALS_H
#define CLR_REPLAY_ENGINE_REFUSALS_H

#include "replay/engine/device.h"

/* The OpenCL function that enqueues a command. */
const char *clr_call_of_command(const struct clr_op *op);

/* For an op that has failed with `err`. If a stated limit explains a refusal, it adds that to the
 * message. It clears the device's `refused_call` then, and for an op that a patch has changed.
 * `kernel` is the driver's for a launch, or NULL. Returns -1. */
int clr_explain_refusal(struct clr_device *device, const struct clr_op *op, cl_kernel kernel,
                        struct clr_error *err);

#endif
