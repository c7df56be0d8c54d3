#include "replay/worker/derive/hidden_patches.h"

int clr_hidden_patches_new(struct clr_server *server, struct clr_texts sets,
                           struct clr_patches **patches, struct clr_error *err)
{
    *patches = NULL;
    if (!sets.count)
        return 0;
    *patches = clr_server_patches(server, sets, err);
    if (!*patches)
        return -1;
    clr_patches_skip_idle(*patches);
    return clr_patches_ready(*patches, err);
}

static int play(void *playback, const struct clr_op *op, struct clr_error *err)
{
    return clr_play_op(playback, op, err);
}

int clr_play_patched(struct clr_playback *playback, struct clr_filter patches,
                     const struct clr_op *op, struct clr_error *err)
{
    if (!patches.pass)
        return clr_play_op(playback, op, err);
    return patches.pass(patches.context, op, (struct clr_sink){play, playback}, err);
}
