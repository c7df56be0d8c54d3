#include "replay/engine/calls/turns.h"

#include "replay/engine/calls/direct_launches.h"
#include "replay/engine/calls/host_actions.h"
#include "replay/engine/calls/invoke.h"
#include "replay/engine/calls/outcomes.h"

enum { COMMANDS_PER_TIMEOUT = 1000 };

_Thread_local const struct clr_call *clr_enclosing_call;

static void wake_actor(void *id, void *actor, void *unused)
{
    (void)id, (void)unused;
    g_cond_signal(&((struct clr_actor *)actor)->wake);
}

void clr_stop_playing(struct clr_player *player, const struct clr_error *err)
{
    if (player->has_stopped)
        return;
    player->has_stopped = true;
    player->has_failed = err;
    if (err)
        player->error = *err;
    g_hash_table_foreach(player->actors, wake_actor, NULL);
    g_cond_signal(&player->ended);
}

struct clr_actor *clr_actor_of(struct clr_player *player, uint64_t id)
{
    struct clr_actor *actor = g_hash_table_lookup(player->actors, GSIZE_TO_POINTER(id));
    GPtrArray *spare = player->spare_invocations;

    if (actor)
        return actor;
    actor = g_new0(struct clr_actor, 1);
    actor->id = id;
    actor->player = player;
    actor->invocation =
        spare->len ? g_ptr_array_steal_index(spare, spare->len - 1) : clr_invocation_new();
    g_cond_init(&actor->wake);
    g_hash_table_insert(player->actors, GSIZE_TO_POINTER(id), actor);
    return actor;
}

void clr_actor_free(struct clr_player *player, struct clr_actor *actor)
{
    cl_event event = actor->held_event;

    g_hash_table_remove(player->actors, GSIZE_TO_POINTER(actor->id));
    g_clear_pointer(&actor->invocation->call, clr_call_unref);
    g_ptr_array_add(player->spare_invocations, actor->invocation);
    g_cond_clear(&actor->wake);
    g_free(actor);
    if (!event)
        return;
    g_mutex_unlock(&player->lock);
    clReleaseEvent(event);
    g_mutex_lock(&player->lock);
}

void clr_show_call(struct clr_player *player, const struct clr_call *call)
{
    struct clr_progress *progress = player->state.replay->device->progress;

    progress->timeouts = 1 + player->state.unfinished / COMMANDS_PER_TIMEOUT;
    clr_progress_show_call(progress, call->function, call->record, call->kernel, call->launch);
}

void clr_start_callback(struct clr_player *player, struct clr_turn *turn)
{
    const struct clr_action *action = &turn->action;
    struct clr_callback *callback =
        g_hash_table_lookup(player->callbacks, GSIZE_TO_POINTER(action->id));

    if (callback && callback->has_arrived && callback->call)
        clr_compare_status(
            &player->state,
            (struct clr_deviation){.call = callback->call,
                                   .aspect = "status that its callback got",
                                   .strictness = action->status < 0 && callback->status < 0
                                                     ? CLR_ON_OWN_DRIVER
                                                     : CLR_EVERYWHERE},
            MIN(callback->status, 0), MIN(action->status, 0));
    if (callback && callback->held_event)
        clr_actor_of(player, action->thread)->held_event = g_steal_pointer(&callback->held_event);
    if (callback)
        g_clear_pointer(&callback->call, clr_call_unref);
    g_hash_table_remove(player->callbacks, GSIZE_TO_POINTER(action->id));
    player->awaited = NULL;
    clr_window_remove(&player->window, turn);
}

static bool is_callback_due(struct clr_player *player, const struct clr_action *action)
{
    struct clr_callback *callback =
        g_hash_table_lookup(player->callbacks, GSIZE_TO_POINTER(action->id));

    if (!callback || callback->has_arrived || !callback->call)
        return true;
    if (player->awaited != callback) {
        player->awaited = callback;
        player->awaited_since = g_get_monotonic_time();
        clr_show_call(player, callback->call);
        player->state.replay->device->progress->awaits_callback = true;
        g_cond_signal(&player->ended);
    }
    return false;
}

static void wake(struct clr_player *player, struct clr_actor *actor)
{
    struct clr_error err;
    GThread *thread;

    if (actor->has_runner) {
        g_cond_signal(&actor->wake);
        return;
    }
    thread = g_thread_try_new("replay", player->run_thread, actor, NULL);
    actor->has_runner = thread;
    if (thread) {
        g_thread_unref(thread);
        return;
    }
    clr_error_set(&err, CLR_CANNOT_RUN, "cannot start a thread; replay the trace with --portable");
    clr_stop_playing(player, &err);
}

static void do_for_anyone(struct clr_player *player, struct clr_turn *turn)
{
    struct clr_error err;

    if (turn->action.kind == CLR_ACTION_CALLBACK) {
        clr_start_callback(player, turn);
        return;
    }
    if (clr_do_host_action(&player->state, &turn->action, &err) < 0)
        clr_stop_playing(player, &err);
    clr_window_remove(&player->window, turn);
}

/* The lock is held through direct launches, so nothing else may need it meanwhile. */
static int read_on(struct clr_player *player, const struct clr_actor *self, struct clr_turn **turn,
                   struct clr_error *err)
{
    struct clr_direct_launcher launcher = {.context = &player->state};
    int status;

    if (self && !self->is_in_driver && !self->invocation->call && !player->window.turns.head &&
        !player->has_given_callbacks && g_hash_table_size(player->actors) == 1 &&
        !player->state.replay->is_careful) {
        launcher.launch = clr_launch_directly;
        launcher.thread = self->id;
    }
    clr_actions_set_launcher(player->window.actions, launcher);
    status = clr_window_first(&player->window, turn, err);
    clr_actions_set_launcher(player->window.actions, (struct clr_direct_launcher){0});
    return status;
}

struct clr_turn *clr_advance(struct clr_player *player, const struct clr_actor *self)
{
    struct clr_turn *turn;
    struct clr_error err;

    while (!player->has_stopped) {
        const struct clr_action *action;
        struct clr_actor *actor;

        if (read_on(player, self, &turn, &err) < 0) {
            clr_stop_playing(player, &err);
            break;
        }
        if (!turn) {
            clr_stop_playing(player, NULL);
            break;
        }
        action = &turn->action;
        if (turn->is_running ||
            (action->kind == CLR_ACTION_CALLBACK && !is_callback_due(player, action)))
            break;
        if (self && action->thread == self->id)
            return turn;
        if (action->kind == CLR_ACTION_FINISH) {
            actor = clr_actor_of(player, 0);
        } else if (action->thread && action->kind != CLR_ACTION_CALLBACK) {
            actor = action->kind == CLR_ACTION_LEAVE
                        ? g_hash_table_lookup(player->actors, GSIZE_TO_POINTER(action->thread))
                        : clr_actor_of(player, action->thread);
            if (!actor) {
                clr_window_remove(&player->window, turn);
                continue;
            }
        } else {
            do_for_anyone(player, turn);
            continue;
        }
        if (actor == self)
            return turn;
        if (actor->is_in_driver)
            clr_show_call(player, actor->invocation->call);
        wake(player, actor);
        break;
    }
    return NULL;
}

void clr_pass_turn(struct clr_player *player, const struct clr_actor *self)
{
    clr_advance(player, self);
    for (guint i = 0; i < player->overtaking->len; i++)
        g_cond_signal(&((struct clr_actor *)player->overtaking->pdata[i])->wake);
}
