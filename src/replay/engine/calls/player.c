/* One lock guards all here, and is released only around the driver's calls. Whichever thread holds
 * it reads on, does the actions that any thread can do, and wakes the thread whose turn is next.
 * The caller's own thread makes no call, so that it can report a failure while others are stuck. */
#include "replay/engine/calls/player.h"

#include "replay/engine/calls/host_actions.h"
#include "replay/engine/calls/invoke.h"
#include "replay/engine/calls/outcomes.h"
#include "replay/engine/calls/window.h"

enum {
    /* A callback holds up the driver's thread for at most this long, while it waits for its turn.
     * Each time that is in vain, the next one waits half as long. */
    FIRST_GRACE = 20 * G_TIME_SPAN_MILLISECOND,
    LEAST_GRACE = 100,
    /* A callback that is overdue for so long gets a flush, or goes ahead without the driver. */
    OVERDUE = 20 * G_TIME_SPAN_MILLISECOND,
    /* A call that blocks gets this long to reach its queue, before the next command may. */
    HEAD_START = 200,
    LONG_HEAD_START = 5 * G_TIME_SPAN_MILLISECOND,
    COMMANDS_PER_TIMEOUT = 1000,
};

/* A thread of the recording, or one run of a callback. */
struct actor {
    uint64_t id;
    struct clr_player *player;
    GCond wake;
    bool has_runner;
    bool has_left;
    struct clr_invocation *invocation;
    bool is_in_driver;
    gint64 entered;      /* It went into a call that overlaps others at this time. */
    cl_event held_event; /* A callback that runs after the driver's has returned holds its event. */
};

/* It is never freed, since a driver may call at any time. */
struct callback {
    struct clr_player *player;
    uint64_t id;
    struct clr_call *call; /* This has set it. It is NULL once the callback is done with. */
    bool has_arrived;
    cl_int status;
    cl_event held_event;
};

struct clr_player {
    GMutex lock;
    GCond ended;
    struct clr_call_state state;
    struct clr_window window;
    GHashTable *actors, *callbacks;
    GPtrArray *overlapping; /* These actors are in a call that others go on beside. */
    GPtrArray *overtaking;  /* These are callbacks that wait on a thread of the driver's. */
    GPtrArray *spare_invocations;
    gint64 grace;
    struct callback *awaited; /* The first action is this one's, and it has not arrived. */
    gint64 awaited_since;
    bool has_stopped, has_failed;
    struct clr_error error;
};

/* The innermost call that this thread is in. */
static _Thread_local const struct clr_call *enclosing_call;

static void *key(uint64_t id)
{
    return GSIZE_TO_POINTER(id);
}

static void wake_actor(void *id, void *actor, void *unused)
{
    (void)id, (void)unused;
    g_cond_signal(&((struct actor *)actor)->wake);
}

static void stop(struct clr_player *player, const struct clr_error *err)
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

static struct actor *actor_of(struct clr_player *player, uint64_t id)
{
    struct actor *actor = g_hash_table_lookup(player->actors, key(id));
    GPtrArray *spare = player->spare_invocations;

    if (actor)
        return actor;
    actor = g_new0(struct actor, 1);
    actor->id = id;
    actor->player = player;
    actor->invocation =
        spare->len ? g_ptr_array_steal_index(spare, spare->len - 1) : clr_invocation_new();
    g_cond_init(&actor->wake);
    g_hash_table_insert(player->actors, key(id), actor);
    return actor;
}

/* Releasing the event may run callbacks, so it is done without the lock. */
static void free_actor(struct clr_player *player, struct actor *actor)
{
    cl_event event = actor->held_event;

    g_hash_table_remove(player->actors, key(actor->id));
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

static void show(struct clr_player *player, const struct clr_call *call)
{
    struct clr_progress *progress = player->state.replay->device->progress;

    progress->timeouts = 1 + player->state.unfinished / COMMANDS_PER_TIMEOUT;
    clr_progress_show_call(progress, call->function, call->record, call->kernel, call->launch);
}

static void count_call(struct clr_player *player, const struct clr_call *call)
{
    struct clr_progress *progress = player->state.replay->device->progress;
    enum clr_effect effect = call->function->effect;

    if (effect == CLR_SETS_ARGUMENT)
        progress->set_arg_calls++;
    else if (effect >= CLR_ENQUEUES)
        player->state.unfinished++;
    if (call->status >= 0)
        progress->launches += call->launch_count;
}

static bool blocks(const struct clr_call *call)
{
    enum clr_effect effect = call->function->effect;

    return effect == CLR_FINISHES || effect == CLR_WAITS ||
           (effect == CLR_ENQUEUES && clr_call_value_of(call, CLR_ROLE_BLOCKING)->number);
}

static int conclude(struct clr_player *player, struct actor *actor, struct clr_error *err)
{
    const struct clr_call *call = actor->invocation->call;

    if (!call)
        return 0;
    if (blocks(call) || actor->invocation->queue_to_finish)
        player->state.unfinished = 0;
    if (actor->invocation->address && actor->invocation->status != call->status)
        show(player, call);
    return clr_conclude_call(&player->state, actor->invocation, err);
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *callback);
static void CL_CALLBACK on_object(void *handle, void *callback);
static void CL_CALLBACK on_free(cl_command_queue queue, cl_uint count, void **pointers,
                                void *callback);

static void give_callback(struct clr_player *player, struct clr_invocation *invocation,
                          struct clr_call *call)
{
    for (size_t i = 0; i < CLR_MAX_ARGUMENTS && call->function->roles[i]; i++) {
        enum clr_role role = call->function->roles[i];
        struct callback *callback;

        if (!clr_role_is_callback(role) || !call->values[i].number)
            continue;
        callback = g_new(struct callback, 1);
        *callback = (struct callback){
            .player = player, .id = call->values[i].number, .call = clr_call_ref(call)};
        g_hash_table_insert(player->callbacks, key(callback->id), callback);
        invocation->user_data = (uintptr_t)callback;
        if (role == CLR_ROLE_EVENT_CALLBACK)
            invocation->callback = (uintptr_t)on_event;
        else
            invocation->callback =
                role == CLR_ROLE_FREE_CALLBACK ? (uintptr_t)on_free : (uintptr_t)on_object;
    }
}

static uint64_t queue_of(const struct clr_call *call)
{
    return call->function->effect == CLR_FINISHES ? call->values[0].number : call->queue;
}

/* Commands must reach their queue in the recorded order. Returns for how many microseconds the call
 * must let an overlapping one go first. */
static gint64 time_to_yield(const struct clr_player *player, const struct clr_call *call)
{
    for (guint i = 0; i < player->overlapping->len && call->queue; i++) {
        const struct actor *other = player->overlapping->pdata[i];
        const struct clr_call *earlier = other->invocation->call;
        gint64 start = call->holds_back ? LONG_HEAD_START : HEAD_START;

        if (queue_of(earlier) != call->queue || earlier == enclosing_call)
            continue;
        if (!blocks(earlier))
            start = FIRST_GRACE * 50;
        if (g_get_monotonic_time() < other->entered + start)
            return HEAD_START / 4;
    }
    return 0;
}

static void pass_turn(struct clr_player *player, const struct actor *self);

static void enter_driver(struct clr_player *player, struct actor *actor)
{
    const struct clr_call *outer = enclosing_call;

    actor->is_in_driver = true;
    enclosing_call = actor->invocation->call;
    g_mutex_unlock(&player->lock);
    clr_invocation_run(&player->state, actor->invocation);
    g_mutex_lock(&player->lock);
    enclosing_call = outer;
    actor->is_in_driver = false;
}

static int make_call(struct clr_player *player, struct actor *actor, struct clr_turn *turn,
                     bool is_in_callback, struct clr_error *err)
{
    struct clr_call_state *state = &player->state;
    struct clr_invocation *invocation = actor->invocation;
    struct clr_call *call = turn->action.call;
    bool is_waited_for = state->replay->is_careful && !call->holds_back && !is_in_callback;

    turn->is_running = true;
    while (player->overlapping->len && !player->has_stopped && time_to_yield(player, call))
        g_cond_wait_until(&actor->wake, &player->lock, g_get_monotonic_time() + HEAD_START / 4);
    if (player->has_stopped || conclude(player, actor, err) < 0)
        return player->has_stopped ? 0 : -1;
    if (call->function->effect < CLR_SETS_ARGUMENT || call->function->effect == CLR_ENQUEUES)
        give_callback(player, invocation, call);
    invocation->may_wait = !is_in_callback;
    invocation->queue_to_finish =
        is_waited_for ? clr_live_handle(&state->objects, call->queue) : NULL;
    show(player, call);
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
    pass_turn(player, actor);
    enter_driver(player, actor);
    g_ptr_array_remove_fast(player->overlapping, actor);
    return 0;
}

static int finish_queue(struct clr_player *player, struct clr_turn *turn, struct clr_error *err)
{
    struct clr_device *device = player->state.replay->device;
    cl_command_queue queue = clr_live_handle(&player->state.objects, turn->action.id);
    cl_int status = CL_SUCCESS;

    turn->is_running = true;
    clr_progress_show(device->progress,
                      &(struct clr_op){.kind = CLR_OP_FINISH, .record = turn->action.record});
    g_mutex_unlock(&player->lock);
    if (queue)
        status = clFinish(queue);
    g_mutex_lock(&player->lock);
    if (player->has_stopped)
        return 0;
    clr_window_remove(&player->window, turn);
    if (status == CL_SUCCESS || player->state.replay->survey->has_failed_events)
        return 0;
    device->command_error = status;
    return clr_device_check(device, status, "to finish a queue", err);
}

/* The callback has arrived, or is not waited for any longer. */
static void start_callback(struct clr_player *player, struct clr_turn *turn)
{
    const struct clr_action *action = &turn->action;
    struct callback *callback = g_hash_table_lookup(player->callbacks, key(action->id));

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
        actor_of(player, action->thread)->held_event = g_steal_pointer(&callback->held_event);
    if (callback)
        g_clear_pointer(&callback->call, clr_call_unref);
    g_hash_table_remove(player->callbacks, key(action->id));
    player->awaited = NULL;
    clr_window_remove(&player->window, turn);
}

/* Does the action, whose turn has come for this actor. */
static int act(struct clr_player *player, struct actor *actor, struct clr_turn *turn,
               bool is_in_callback, struct clr_error *err)
{
    int status = 0;

    switch (turn->action.kind) {
    case CLR_ACTION_CALL:
        return make_call(player, actor, turn, is_in_callback, err);
    case CLR_ACTION_FINISH:
        return finish_queue(player, turn, err);
    case CLR_ACTION_CALLBACK:
        start_callback(player, turn);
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

static bool is_callback_due(struct clr_player *player, const struct clr_action *action)
{
    struct callback *callback = g_hash_table_lookup(player->callbacks, key(action->id));

    if (!callback || callback->has_arrived || !callback->call)
        return true;
    if (player->awaited != callback) {
        player->awaited = callback;
        player->awaited_since = g_get_monotonic_time();
        show(player, callback->call);
        g_cond_signal(&player->ended);
    }
    return false;
}

static void *run_thread(void *actor);

static void wake(struct clr_player *player, struct actor *actor)
{
    struct clr_error err;
    GThread *thread;

    if (actor->has_runner) {
        g_cond_signal(&actor->wake);
        return;
    }
    thread = g_thread_try_new("replay", run_thread, actor, NULL);
    actor->has_runner = thread;
    if (thread) {
        g_thread_unref(thread);
        return;
    }
    clr_error_set(&err, CLR_CANNOT_RUN, "cannot start a thread; replay the trace with --portable");
    stop(player, &err);
}

/* Does the first actions as far as they need no thread of their own, and returns the next turn if
 * it is for `self`, which may be NULL. Else it wakes the thread that it is for. */
static struct clr_turn *advance(struct clr_player *player, const struct actor *self)
{
    struct clr_turn *turn;
    struct clr_error err;

    while (!player->has_stopped) {
        const struct clr_action *action;
        struct actor *actor;

        if (clr_window_first(&player->window, &turn, &err) < 0)
            stop(player, &err);
        else if (!turn)
            stop(player, NULL);
        if (player->has_stopped)
            break;
        action = &turn->action;
        if (turn->is_running ||
            (action->kind == CLR_ACTION_CALLBACK && !is_callback_due(player, action)))
            break;
        if (self && action->thread == self->id)
            return turn;
        if (action->kind == CLR_ACTION_FINISH) {
            actor = actor_of(player, 0);
        } else if (action->thread && action->kind != CLR_ACTION_CALLBACK) {
            actor = action->kind == CLR_ACTION_LEAVE
                        ? g_hash_table_lookup(player->actors, key(action->thread))
                        : actor_of(player, action->thread);
            if (!actor) {
                clr_window_remove(&player->window, turn);
                continue;
            }
        } else {
            if (act(player, NULL, turn, false, &err) < 0)
                stop(player, &err);
            continue;
        }
        if (actor == self)
            return turn;
        if (actor->is_in_driver)
            show(player, actor->invocation->call);
        wake(player, actor);
        break;
    }
    return NULL;
}

/* The actor goes into the driver, and the next turn may be its own RETURN. */
static void pass_turn(struct clr_player *player, const struct actor *self)
{
    advance(player, self);
    for (guint i = 0; i < player->overtaking->len; i++)
        g_cond_signal(&((struct actor *)player->overtaking->pdata[i])->wake);
}

static void *run_thread(void *pointer)
{
    struct actor *actor = pointer;
    struct clr_player *player = actor->player;
    struct clr_error err;

    g_mutex_lock(&player->lock);
    while (!player->has_stopped && !actor->has_left) {
        struct clr_turn *turn = advance(player, actor);

        if (player->overtaking->len)
            pass_turn(player, actor);
        if (!turn && !player->has_stopped)
            g_cond_wait(&actor->wake, &player->lock);
        else if (turn && act(player, actor, turn, false, &err) < 0)
            stop(player, &err);
    }
    if (actor->has_left) {
        pass_turn(player, NULL);
        free_actor(player, actor);
    }
    g_mutex_unlock(&player->lock);
    return NULL;
}

/* Returns the callback's next turn once it may be taken, or NULL if the wait is in vain. */
static struct clr_turn *await_own_turn(struct clr_player *player, struct actor *actor)
{
    gint64 deadline = g_get_monotonic_time() + player->grace;
    struct clr_turn *turn = NULL;
    struct clr_error err;

    while (!player->has_stopped) {
        advance(player, actor);
        if (!player->has_stopped &&
            clr_window_find_own(&player->window, actor->id, &turn, &err) < 0)
            stop(player, &err);
        if (player->has_stopped)
            break;
        if (turn && clr_window_may_overtake(&player->window, turn, enclosing_call))
            return turn;
        if (!g_cond_wait_until(&actor->wake, &player->lock, deadline))
            break;
    }
    player->grace = MAX(player->grace / 2, LEAST_GRACE);
    return NULL;
}

/* Makes the callback's calls on the driver's thread, for as long as they can be made. Returns the
 * actor if some are left for a thread of the replay's own. */
static struct actor *run_callback(struct clr_player *player, struct clr_turn *start)
{
    struct actor *actor = actor_of(player, start->action.thread);
    struct clr_turn *turn;
    struct clr_error err;

    if (actor->has_runner)
        return NULL;
    actor->has_runner = true;
    g_ptr_array_add(player->overtaking, actor);
    start_callback(player, start);
    while (!actor->has_left && (turn = await_own_turn(player, actor)))
        if (act(player, actor, turn, true, &err) < 0)
            stop(player, &err);
    g_ptr_array_remove_fast(player->overtaking, actor);
    if (!actor->has_left)
        return actor;
    free_actor(player, actor);
    return NULL;
}

static void arrive(struct callback *callback, void *handle, cl_int status, bool is_event)
{
    struct clr_player *player = callback->player;
    struct clr_turn *start = NULL;
    struct actor *unfinished = NULL;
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
    is_busy =
        g_hash_table_contains(player->state.replay->survey->busy_callbacks, key(callback->id));
    if (is_busy && clr_window_find_callback(&player->window, callback->id, &start, &err) < 0)
        stop(player, &err);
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
    pass_turn(player, NULL);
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

/* When a destructor runs is the driver's affair, as is whether a failure has a callback. */
static bool must_arrive(struct clr_player *player, const struct clr_call *call)
{
    const struct clr_turn *turn = player->window.turns.head->data;
    const struct clr_live *subject = clr_live_find(&player->state.objects, call->values[0].number);

    if (subject && subject->is_skipped)
        return false;
    if (call->function->effect == CLR_BUILDS)
        return call->status >= 0;
    return call->function->roles[2] == CLR_ROLE_EVENT_CALLBACK && turn->action.status >= 0;
}

/* The program's other calls may have flushed the queue sooner than they do here. */
static void hurry_callback(struct clr_player *player)
{
    struct callback *callback = player->awaited;
    const struct clr_call *call = callback->call;
    cl_command_queue queue = clr_live_handle(&player->state.objects, call->event_queue);

    player->awaited_since = 0;
    if (!must_arrive(player, call)) {
        g_clear_pointer(&callback->call, clr_call_unref);
        pass_turn(player, NULL);
    } else if (queue) {
        g_mutex_unlock(&player->lock);
        clFlush(queue);
        g_mutex_lock(&player->lock);
    }
}

struct clr_player *clr_player_new(struct clr_call_replay *replay)
{
    struct clr_player *player = g_new0(struct clr_player, 1);
    struct clr_call_state *state = &player->state;

    g_mutex_init(&player->lock);
    g_cond_init(&player->ended);
    state->replay = replay;
    state->is_own_driver = clr_device_recorded(replay->device, clr_reader_header(replay->reader));
    clr_live_objects_init(&state->objects);
    clr_live_objects_init(&state->regions);
    clr_device_map_init(&state->devices, replay->device, replay->survey);
    clr_driver_functions_init(&state->functions, replay->device);
    clr_pointers_init(&state->pointers);
    clr_window_init(&player->window, replay->reader, replay->survey);
    player->actors = g_hash_table_new(NULL, NULL);
    player->callbacks = g_hash_table_new(NULL, NULL);
    player->overlapping = g_ptr_array_new();
    player->overtaking = g_ptr_array_new();
    player->spare_invocations = g_ptr_array_new();
    player->grace = FIRST_GRACE;
    if (state->devices.has_shared)
        replay->device->note("the program used more devices than this platform has, so one stands "
                             "for several");
    return player;
}

int clr_player_run(struct clr_player *player, struct clr_error *err)
{
    struct clr_progress *progress = player->state.replay->device->progress;

    clr_perturb_memory(!player->state.replay->is_gentle);
    g_mutex_lock(&player->lock);
    pass_turn(player, NULL);
    while (!player->has_stopped) {
        if (!player->awaited || !player->awaited_since)
            g_cond_wait(&player->ended, &player->lock);
        else if (g_get_monotonic_time() >= player->awaited_since + OVERDUE)
            hurry_callback(player);
        else
            g_cond_wait_until(&player->ended, &player->lock, player->awaited_since + OVERDUE);
    }
    if (player->has_failed)
        *err = player->error;
    g_mutex_unlock(&player->lock);
    clr_perturb_memory(false);
    progress->timeouts = 0;
    return player->has_failed ? -1 : 0;
}

void clr_player_release_memory(struct clr_player *player)
{
    clr_live_release_memory(&player->state.objects);
    clr_arrays_pool_clear(&player->state.arrays);
}
