#include "replay/engine/calls/acts.h"

#include "replay/engine/calls/host_actions.h"
#include "replay/engine/calls/invoke.h"
#include "replay/engine/calls/outcomes.h"
#include "replay/engine/debugger.h"

/* A call that blocks gets so many microseconds to reach its queue, before the next command may. */
enum { HEAD_START = 200, LONG_HEAD_START = 5 * G_TIME_SPAN_MILLISECOND };

static void count_call(struct clr_player *player, const struct clr_call *call)
{
    struct clr_progress *progress = player->state.replay->device->progress;
    enum clr_effect effect = call->function->effect;

    if (effect == CLR_SETS_ARGUMENT)
        progress->set_arg_calls++;
    else if (effect >= CLR_ENQUEUES)
        player->state.unfinished++;
    if (call->status < 0)
        return;
    progress->launches += call->launch_count;
    clr_offer_stop(player->state.replay->device, call->launch, call->launch_count);
}

static bool blocks(const struct clr_call *call)
{
    enum clr_effect effect = call->function->effect;

    return effect == CLR_FINISHES || effect == CLR_WAITS ||
           (effect == CLR_ENQUEUES && clr_call_is_blocking(call));
}

static int conclude(struct clr_player *player, struct clr_actor *actor, struct clr_error *err)
{
    const struct clr_call *call = actor->invocation->call;

    if (!call)
        return 0;
    if (blocks(call) || actor->invocation->queue_to_finish)
        player->state.unfinished = 0;
    if (actor->invocation->address && actor->invocation->status != call->status)
        clr_show_call(player, call);
    return clr_conclude_call(&player->state, actor->invocation, err);
}

static uint64_t queue_of(const struct clr_call *call)
{
    return call->function->effect == CLR_FINISHES ? call->values[0].number : call->queue;
}

/* Commands must reach their queue in the recorded order. A call that does not block has done so
 * once it returns. */
static bool must_yield(const struct clr_player *player, uint64_t queue, bool holds_back)
{
    for (guint i = 0; i < player->overlapping->len && queue; i++) {
        const struct clr_actor *other = player->overlapping->pdata[i];
        const struct clr_call *earlier = other->invocation->call;
        gint64 start = holds_back ? LONG_HEAD_START : HEAD_START;

        if (queue_of(earlier) != queue || earlier == clr_enclosing_call)
            continue;
        if (!blocks(earlier))
            start = G_TIME_SPAN_SECOND;
        if (g_get_monotonic_time() < other->entered + start)
            return true;
    }
    return false;
}

static void let_earlier_commands_in(struct clr_player *player, struct clr_actor *actor,
                                    uint64_t queue, bool holds_back)
{
    while (!player->has_stopped && must_yield(player, queue, holds_back))
        g_cond_wait_until(&actor->wake, &player->lock, g_get_monotonic_time() + HEAD_START / 4);
}

static void enter_driver(struct clr_player *player, struct clr_actor *actor)
{
    const struct clr_call *outer = clr_enclosing_call;

    actor->is_in_driver = true;
    clr_enclosing_call = actor->invocation->call;
    g_mutex_unlock(&player->lock);
    clr_invocation_run(&player->state, actor->invocation);
    g_mutex_lock(&player->lock);
    clr_enclosing_call = outer;
    actor->is_in_driver = false;
}

/* A trace has a map's stores at its unmap. Loading them between two unmaps would give the driver
 * time that the program did not, and hide a race of its own. */
static int fill_maps_ahead(struct clr_player *player, const struct clr_turn *turn,
                           struct clr_error *err)
{
    struct clr_turn *store;

    while (clr_window_find_store_among_unmaps(&player->window, turn, &store, err) == 0) {
        const struct clr_live *region =
            store ? clr_live_find(&player->state.regions, store->action.id) : NULL;

        /* Of the regions, only maps have no size. */
        if (!region || region->size)
            return 0;
        if (clr_do_host_action(&player->state, &store->action, err) < 0)
            return -1;
        clr_window_remove(&player->window, store);
    }
    return -1;
}

static int make_call(struct clr_player *player, struct clr_actor *actor, struct clr_turn *turn,
                     bool is_in_callback, struct clr_error *err)
{
    struct clr_call_state *state = &player->state;
    struct clr_invocation *invocation = actor->invocation;
    struct clr_call *call = turn->action.call;
    bool is_waited_for = state->replay->is_careful && !call->holds_back && !is_in_callback &&
                         !state->replay->survey->has_failed_events;

    turn->is_running = true;
    let_earlier_commands_in(player, actor, call->queue, call->holds_back);
    if (player->has_stopped || conclude(player, actor, err) < 0)
        return player->has_stopped ? 0 : -1;
    if (!is_in_callback && fill_maps_ahead(player, turn, err) < 0)
        return -1;
    if (call->function->effect < CLR_SETS_ARGUMENT || call->function->effect == CLR_ENQUEUES)
        player->give_callback(player, invocation, call);
    invocation->may_wait = !is_in_callback;
    invocation->queue_to_finish =
        is_waited_for ? clr_live_handle(&state->objects, call->queue) : NULL;
    clr_show_call(player, call);
    if (clr_invocation_prepare(state, invocation, call, err) < 0)
        return -1;
    if (state->pointers.has_seen_odd) {
        state->replay->needs_portable = true;
        return clr_fail(err, CLR_CANNOT_RUN, "the trace has pointers that are unaligned or tagged");
    }
    if (invocation->address)
        count_call(player, call);
    if (!turn->action.returns_later) {
        if (invocation->address)
            enter_driver(player, actor);
        if (player->has_stopped)
            return 0;
        clr_window_remove(&player->window, turn);
        return conclude(player, actor, err);
    }
    clr_window_remove(&player->window, turn);
    if (!invocation->address)
        return 0;
    actor->entered = g_get_monotonic_time();
    g_ptr_array_add(player->overlapping, actor);
    actor->is_in_driver = true;
    clr_pass_turn(player, actor);
    enter_driver(player, actor);
    g_ptr_array_remove_fast(player->overlapping, actor);
    return 0;
}

static int finish_queue(struct clr_player *player, struct clr_actor *actor, struct clr_turn *turn,
                        struct clr_error *err)
{
    struct clr_device *device = player->state.replay->device;
    cl_command_queue queue = clr_live_handle(&player->state.objects, turn->action.id);
    cl_int status = CL_SUCCESS;

    turn->is_running = true;
    let_earlier_commands_in(player, actor, turn->action.id, false);
    clr_progress_show(device->progress,
                      &(struct clr_op){.kind = CLR_OP_FINISH, .record = turn->action.record});
    g_mutex_unlock(&player->lock);
    if (queue)
        status = clFinish(queue);
    g_mutex_lock(&player->lock);
    if (player->has_stopped)
        return 0;
    clr_window_remove(&player->window, turn);
    return player->state.replay->survey->has_failed_events
               ? 0
               : clr_device_check_completion(device, status, err);
}

int clr_act(struct clr_player *player, struct clr_actor *actor, struct clr_turn *turn,
            bool is_in_callback, struct clr_error *err)
{
    int status = 0;

    switch (turn->action.kind) {
    case CLR_ACTION_CALL:
        return make_call(player, actor, turn, is_in_callback, err);
    case CLR_ACTION_FINISH:
        return finish_queue(player, actor, turn, err);
    case CLR_ACTION_CALLBACK:
        clr_start_callback(player, turn);
        return 0;
    case CLR_ACTION_LEAVE:
        actor->has_left = true;
        status = conclude(player, actor, err);
        break;
    case CLR_ACTION_RETURN:
        status = conclude(player, actor, err);
        break;
    default:
        status = clr_do_host_action(&player->state, &turn->action, err);
        break;
    }
    clr_window_remove(&player->window, turn);
    return status;
}
