#include "replay/engine/playback.h"

#include "replay/engine/refusals.h"

int clr_play_op(const struct clr_playback *playback, const struct clr_op *op, struct clr_error *err)
{
    struct clr_executor *executor = playback->executor;
    enum clr_op_choice choice =
        playback->before ? playback->before(playback->context, op, err) : CLR_RUN_OP;

    if (choice != CLR_RUN_OP)
        return choice == CLR_SKIP_OP ? 0 : -1;
    if ((playback->profiler ? clr_profiler_execute(playback->profiler, op, err)
                            : clr_execute(executor, op, err)) < 0)
        return clr_explain_refusal(
            clr_executor_device(executor), op,
            clr_launch_of(op) ? clr_executor_kernel(executor, op->launch.kernel) : NULL, err);
    return playback->after ? playback->after(playback->context, op, err) : 0;
}

static bool is_stop(const struct clr_playback *playback, const struct clr_op *op)
{
    return clr_launch_of(op) && op->launch.number >= playback->stop;
}

/* One step of the pass can give more ops after the launch at which to stop. Those wait too. */
static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_playback *playback = context;

    if (!playback->waiting.length && !is_stop(playback, op))
        return clr_play_op(playback, op, err);
    g_queue_push_tail(&playback->waiting, clr_op_copy(op));
    return 0;
}

static int observe(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err)
{
    const struct clr_playback *playback = context;

    return playback->observe(playback->context, resolver, record, err);
}

int clr_play_to(struct clr_playback *playback, uint64_t launch, struct clr_error *err)
{
    struct clr_route route = {.sink = {.take = take, .context = playback},
                              .filter = playback->patches,
                              .observe = playback->observe ? observe : NULL};
    GQueue *waiting = &playback->waiting;
    int status = 0;

    if (!playback->pass)
        playback->pass = clr_pass_new(playback->ops, route);
    playback->stop = launch;
    while (status == 0 && waiting->length && !is_stop(playback, waiting->head->data)) {
        status = clr_play_op(playback, waiting->head->data, err);
        clr_op_free(g_queue_pop_head(waiting));
    }
    while (status == 0 && !waiting->length && !clr_pass_has_ended(playback->pass))
        status = clr_pass_step(playback->pass, err);
    if (status == 0)
        status = clr_executor_finish(playback->executor, err);
    if (status < 0 || !waiting->length)
        clr_playback_clear(playback);
    return status;
}

int clr_play(struct clr_playback *playback, struct clr_error *err)
{
    return clr_play_to(playback, UINT64_MAX, err);
}

int clr_play_next_launch(struct clr_playback *playback, struct clr_error *err)
{
    uint64_t record = clr_playback_next(playback)->record;
    int status = 0;

    while (status == 0 && playback->waiting.length &&
           clr_playback_next(playback)->record == record) {
        status = clr_play_op(playback, clr_playback_next(playback), err);
        clr_op_free(g_queue_pop_head(&playback->waiting));
    }
    return status < 0 ? -1 : clr_executor_finish(playback->executor, err);
}

const struct clr_op *clr_playback_next(const struct clr_playback *playback)
{
    return playback->waiting.length ? playback->waiting.head->data : NULL;
}

void clr_playback_clear(struct clr_playback *playback)
{
    g_queue_clear_full(&playback->waiting, clr_op_free);
    g_clear_pointer(&playback->pass, clr_pass_free);
}
