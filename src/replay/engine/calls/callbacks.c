#include "replay/engine/calls/callbacks.h"

#include "replay/engine/calls/acts.h"

enum { LEAST_GRACE = 100 };

/* Returns the callback's next turn once it may be taken, or NULL if the wait is in vain. */
static struct clr_turn *await_own_turn(struct clr_player *player, struct clr_actor *actor)
{
    gint64 deadline = g_get_monotonic_time() + player->grace;
    struct clr_turn *turn = NULL;
    struct clr_error err;

    while (!player->has_stopped) {
        clr_advance(player, actor);
        if (!player->has_stopped &&
            clr_window_find_own(&player->window, actor->id, &turn, &err) < 0)
            clr_stop_playing(player, &err);
        if (player->has_stopped)
            break;
        if (turn && clr_window_may_overtake(&player->window, turn, clr_enclosing_call))
            return turn;
        if (!g_cond_wait_until(&actor->wake, &player->lock, deadline))
            break;
    }
    player->grace = MAX(player->grace / 2, LEAST_GRACE);
    return NULL;
}

/* Makes the callback's calls on the driver's thread, for as long as they can be made. Returns the
 * actor if some are left for a thread of the replay's own. */
static struct clr_actor *run_callback(struct clr_player *player, struct clr_turn *start)
{
    struct clr_actor *actor = clr_actor_of(player, start->action.thread);
    struct clr_turn *turn;
    struct clr_error err;

    if (actor->has_runner)
        return NULL;
    actor->has_runner = true;
    g_ptr_array_add(player->overtaking, actor);
    clr_start_callback(player, start);
    while (!actor->has_left && (turn = await_own_turn(player, actor)))
        if (clr_act(player, actor, turn, true, &err) < 0)
            clr_stop_playing(player, &err);
    g_ptr_array_remove_fast(player->overtaking, actor);
    if (!actor->has_left)
        return actor;
    clr_actor_free(player, actor);
    return NULL;
}

static void arrive(struct clr_callback *callback, void *handle, cl_int status, bool is_event)
{
    struct clr_player *player = callback->player;
    struct clr_turn *start = NULL;
    struct clr_actor *unfinished = NULL;
    struct clr_error err;
    bool is_busy;

    g_mutex_lock(&player->lock);
    if (player->has_stopped || !callback->call || callback->has_arrived) {
        g_mutex_unlock(&player->lock);
        return;
    }
    callback->status = status;
    if (callback->call->function->result == CLR_ROLE_PROGRAM && callback->call->made)
        clr_live_add(&player->state.objects, callback->call->made, CLR_ROLE_PROGRAM, handle);
    is_busy = g_hash_table_contains(player->state.replay->survey->busy_callbacks,
                                    GSIZE_TO_POINTER(callback->id));
    if (is_busy && clr_window_find_callback(&player->window, callback->id, &start, &err) < 0)
        clr_stop_playing(player, &err);
    callback->has_arrived = start;
    if (start)
        unfinished = run_callback(player, start);
    /* The program's callback could count on its event for as long as it ran. */
    if (is_event && (unfinished || (is_busy && !start))) {
        g_mutex_unlock(&player->lock);
        clRetainEvent(handle);
        g_mutex_lock(&player->lock);
        *(unfinished ? &unfinished->held_event : &callback->held_event) = handle;
    }
    callback->has_arrived = true;
    if (unfinished)
        unfinished->has_runner = false;
    clr_pass_turn(player, NULL);
    g_mutex_unlock(&player->lock);
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *callback)
{
    arrive(callback, event, status, true);
}

static void CL_CALLBACK on_object(void *handle, void *callback)
{
    arrive(callback, handle, 0, false);
}

static void CL_CALLBACK on_free(cl_command_queue queue, cl_uint count, void **pointers,
                                void *callback)
{
    (void)count, (void)pointers;
    arrive(callback, queue, 0, false);
}

void clr_give_callback(struct clr_player *player, struct clr_invocation *invocation,
                       struct clr_call *call)
{
    for (size_t i = 0; i < CLR_MAX_ARGUMENTS && call->function->roles[i]; i++) {
        enum clr_role role = call->function->roles[i];
        struct clr_callback *callback;

        if (!clr_role_is_callback(role) || !call->values[i].number)
            continue;
        callback = g_new(struct clr_callback, 1);
        *callback = (struct clr_callback){
            .player = player, .id = call->values[i].number, .call = clr_call_ref(call)};
        g_hash_table_insert(player->callbacks, GSIZE_TO_POINTER(callback->id), callback);
        player->has_given_callbacks = true;
        invocation->user_data = (uintptr_t)callback;
        if (role == CLR_ROLE_EVENT_CALLBACK)
            invocation->callback = (uintptr_t)on_event;
        else
            invocation->callback =
                role == CLR_ROLE_FREE_CALLBACK ? (uintptr_t)on_free : (uintptr_t)on_object;
    }
}

/* When a destructor runs is the driver's affair. An event has its callback even if it fails. */
static bool must_arrive(struct clr_player *player, const struct clr_call *call)
{
    const struct clr_live *subject = clr_live_find(&player->state.objects, call->values[0].number);

    if (subject && subject->is_skipped)
        return false;
    if (call->function->effect == CLR_BUILDS)
        return call->status >= 0;
    return call->function->roles[2] == CLR_ROLE_EVENT_CALLBACK;
}

/* The program's other calls may have flushed the queue sooner than they do here. */
void clr_hurry_callback(struct clr_player *player)
{
    struct clr_callback *callback = player->awaited;
    const struct clr_call *call = callback->call;
    cl_command_queue queue = clr_live_handle(&player->state.objects, call->event_queue);

    player->awaited_since = 0;
    if (!must_arrive(player, call)) {
        g_clear_pointer(&callback->call, clr_call_unref);
        clr_pass_turn(player, NULL);
    } else if (queue) {
        g_mutex_unlock(&player->lock);
        clFlush(queue);
        g_mutex_lock(&player->lock);
    }
}
