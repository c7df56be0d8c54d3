/* A patch may give a kernel a smaller buffer than it had only if the kernel stays inside it.
 *
 * Each such launch is first tried on a buffer of the recorded size, with several fillers past the
 * patch's end. A store shows as a changed filler, and a read as results that follow the filler. */
#ifndef CLR_REPLAY_WORKER_RUN_FIT_H
#define CLR_REPLAY_WORKER_RUN_FIT_H

#include "patch/patches.h"
#include "replay/engine/device.h"

/* Whether the patches, which are ready, make any buffer smaller. It needs no device. */
bool clr_patches_shrink(struct clr_patches *patches, struct clr_ops *ops);

/* Replays the trace with those trials. No value of the patches may be open. */
int clr_check_fit(struct clr_device *device, struct clr_ops *ops, struct clr_patches *patches,
                  struct clr_error *err);

/* Makes all checks before a replay: that of engine/needs.h, and the one above where it applies. The
 * patches may be NULL. */
int clr_check_replayable(struct clr_device *device, struct clr_ops *ops,
                         struct clr_patches *patches, struct clr_error *err);

#endif
