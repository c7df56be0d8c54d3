/* The actions that have been read, and are not yet done.
 *
 * A driver may run a callback at another moment than the recording's did, even inside a call that
 * was over by then. It is a fault's nature to depend on that. So a callback's calls may overtake
 * earlier actions, as long as they have nothing to do with each other. */
#ifndef CLR_REPLAY_ENGINE_CALLS_WINDOW_H
#define CLR_REPLAY_ENGINE_CALLS_WINDOW_H

#include "graph/calls/actions.h"

struct clr_turn {
    GList link;
    struct clr_action action;
    bool is_running; /* A thread is in the driver for it. */
};

struct clr_window {
    struct clr_actions *actions;
    bool has_ended;
    bool has_pointers; /* A kernel can reach memory that no call names. */
    GQueue turns, spare;
};

void clr_window_init(struct clr_window *window, struct clr_reader *reader,
                     const struct clr_survey *survey);

/* These read on as needed, the last two only a bounded way. They set *turn to NULL if there is
 * none. The second gives the callback's CALLBACK, and the third the next that it can do itself. */
int clr_window_first(struct clr_window *window, struct clr_turn **turn, struct clr_error *err);
int clr_window_find_callback(struct clr_window *window, uint64_t id, struct clr_turn **turn,
                             struct clr_error *err);
int clr_window_find_own(struct clr_window *window, uint64_t thread, struct clr_turn **turn,
                        struct clr_error *err);
/* Finds the thread's next STORE, if this turn and all before that one are unmaps of that thread. */
int clr_window_find_store_among_unmaps(struct clr_window *window, const struct clr_turn *unmap,
                                       struct clr_turn **store, struct clr_error *err);

/* `enclosing` is NULL, or the call inside which the driver has run the callback. */
bool clr_window_may_overtake(const struct clr_window *window, const struct clr_turn *turn,
                             const struct clr_call *enclosing);

void clr_window_remove(struct clr_window *window, struct clr_turn *turn);

#endif
