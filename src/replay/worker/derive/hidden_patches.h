/* A side's patches, for a request that writes a trace. The device runs the patched ops, and the
 * request's own hooks see the recorded ones, so that the new trace serves the other side too. */
#ifndef CLR_REPLAY_WORKER_DERIVE_HIDDEN_PATCHES_H
#define CLR_REPLAY_WORKER_DERIVE_HIDDEN_PATCHES_H

#include "patch/patches.h"
#include "replay/engine/playback.h"
#include "replay/worker/server.h"

/* Sets *patches, to free, or to NULL if there are none. Those that match nothing are skipped. */
int clr_hidden_patches_new(struct clr_server *server, struct clr_texts sets,
                           struct clr_patches **patches, struct clr_error *err);

/* Plays what the filter makes of the op. */
int clr_play_patched(struct clr_playback *playback, struct clr_filter patches,
                     const struct clr_op *op, struct clr_error *err);

#endif
