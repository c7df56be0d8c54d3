/* A pass over the trace before any command runs: does the device have all that it needs? */
#ifndef CLR_REPLAY_ENGINE_NEEDS_H
#define CLR_REPLAY_ENGINE_NEEDS_H

#include "graph/resolve/ops.h"
#include "replay/engine/device.h"

/* Builds the programs too, for the next pass. */
int clr_check_needs(struct clr_device *device, struct clr_ops *ops, struct clr_filter patches,
                    struct clr_error *err);

/* This is for a replay of the program's own calls, and builds nothing. */
int clr_check_limits(struct clr_device *device, struct clr_ops *ops, struct clr_error *err);

#endif
