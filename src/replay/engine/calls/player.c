/* The caller's own thread makes no call, so that it can report a failure while others are stuck. */
#include "replay/engine/calls/player.h"

#include "replay/engine/calls/acts.h"
#include "replay/engine/calls/callbacks.h"
#include "replay/engine/calls/invoke.h"

static void *run_thread(void *pointer)
{
    struct clr_actor *actor = pointer;
    struct clr_player *player = actor->player;
    struct clr_error err;

    g_mutex_lock(&player->lock);
    while (!player->has_stopped && !actor->has_left) {
        struct clr_turn *turn = clr_advance(player, actor);

        if (player->overtaking->len)
            clr_pass_turn(player, actor);
        if (!turn && !player->has_stopped)
            g_cond_wait(&actor->wake, &player->lock);
        else if (turn && clr_act(player, actor, turn, false, &err) < 0)
            clr_stop_playing(player, &err);
    }
    if (actor->has_left) {
        clr_pass_turn(player, NULL);
        clr_actor_free(player, actor);
    }
    g_mutex_unlock(&player->lock);
    return NULL;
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
    player->grace = CLR_FIRST_GRACE;
    player->run_thread = run_thread;
    player->give_callback = clr_give_callback;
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
    clr_pass_turn(player, NULL);
    while (!player->has_stopped) {
        if (!player->awaited || !player->awaited_since)
            g_cond_wait(&player->ended, &player->lock);
        else if (g_get_monotonic_time() >= player->awaited_since + CLR_OVERDUE)
            clr_hurry_callback(player);
        else
            g_cond_wait_until(&player->ended, &player->lock, player->awaited_since + CLR_OVERDUE);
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
