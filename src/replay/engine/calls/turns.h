/* Whose turn it is. One lock guards all of a player, and is released only around the driver's
 * calls. Whichever thread holds it reads on, does the actions that any thread can do, and wakes the
 * thread whose turn is next. */
#ifndef CLR_REPLAY_ENGINE_CALLS_TURNS_H
#define CLR_REPLAY_ENGINE_CALLS_TURNS_H

#include "replay/engine/calls/state.h"
#include "replay/engine/calls/window.h"

/* A thread of the recording, or one run of a callback. */
struct clr_actor {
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
struct clr_callback {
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
    struct clr_callback *awaited; /* The first action is this one's, and it has not arrived. */
    gint64 awaited_since;
    GThreadFunc run_thread; /* It gets an actor. */
    /* This sets the invocation's callback and user data, if the call has them. */
    void (*give_callback)(struct clr_player *player, struct clr_invocation *invocation,
                          struct clr_call *call);
    bool has_given_callbacks;
    bool has_stopped, has_failed;
    struct clr_error error;
};

/* The innermost call that this thread is in. */
extern _Thread_local const struct clr_call *clr_enclosing_call;

/* `err` is NULL at the end of the trace. */
void clr_stop_playing(struct clr_player *player, const struct clr_error *err);

struct clr_actor *clr_actor_of(struct clr_player *player, uint64_t id);

/* Releasing the event may run callbacks, so it is done without the lock. */
void clr_actor_free(struct clr_player *player, struct clr_actor *actor);

void clr_show_call(struct clr_player *player, const struct clr_call *call);

/* The callback has arrived, or is not waited for any longer. */
void clr_start_callback(struct clr_player *player, struct clr_turn *turn);

/* Does the first actions as far as they need no thread of their own, and returns the next turn if
 * it is for `self`, which may be NULL. Else it wakes the thread that it is for. */
struct clr_turn *clr_advance(struct clr_player *player, const struct clr_actor *self);

/* This does the same for a thread that takes no turn now, and wakes the callbacks that wait. */
void clr_pass_turn(struct clr_player *player, const struct clr_actor *self);

#endif
