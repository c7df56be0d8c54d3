/* The one loop that replays a trace. It gives each op, patched and in an order that can run, to an
 * executor. A tool is a pair of hooks around that. */
#ifndef CLR_REPLAY_ENGINE_PLAYBACK_H
#define CLR_REPLAY_ENGINE_PLAYBACK_H

#include "graph/resolve/ops.h"
#include "replay/engine/profiler.h"

enum clr_op_choice {
    CLR_ABORT_PLAY = -1, /* The hook has set the error. */
    CLR_RUN_OP,
    CLR_SKIP_OP, /* The op does not run, and `after` does not get it. */
};

struct clr_playback {
    struct clr_executor *executor;
    struct clr_ops *ops;

    /* Each of these may be empty. The hooks get the context. */
    struct clr_filter patches;
    struct clr_profiler *profiler;
    enum clr_op_choice (*before)(void *context, const struct clr_op *op, struct clr_error *err);
    int (*after)(void *context, const struct clr_op *op, struct clr_error *err);
    int (*observe)(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err); /* See struct clr_route. */
    void *context;

    /* The rest starts as zeros. While it is stopped, the playback must stay at its address. */
    struct clr_pass *pass;
    uint64_t stop;
    GQueue waiting;
};

/* Runs to the end, from where it has stopped or else from the start, and waits for the device. */
int clr_play(struct clr_playback *playback, struct clr_error *err);

/* The same, but it stops before the first launch with at least that number. */
int clr_play_to(struct clr_playback *playback, uint64_t launch, struct clr_error *err);

/* Runs the launch before which it has stopped, with what the patches have added after it. */
int clr_play_next_launch(struct clr_playback *playback, struct clr_error *err);

/* The launch before which it has stopped. It is NULL at the end, and after a failure. */
const struct clr_op *clr_playback_next(const struct clr_playback *playback);

/* Gives up a playback that has stopped. Any other needs no clearing. */
void clr_playback_clear(struct clr_playback *playback);

/* One turn of the loop, for ops from elsewhere. */
int clr_play_op(const struct clr_playback *playback, const struct clr_op *op,
                struct clr_error *err);

#endif
