/* The waits that the layer adds, where only a finished command shows what to record. They give up
 * if they could deadlock: the command may need the host to set a user event, to answer through
 * memory, or to return from a callback. */
#ifndef CLR_RECORD_LAYER_WATCH_WAITS_H
#define CLR_RECORD_LAYER_WATCH_WAITS_H

#include "record/layer/state/driver.h"

enum wait_limit {
    AWAIT_BRIEFLY,   /* for five seconds */
    AWAIT_UNGATED,   /* the same, for a command that no user event holds back */
    AWAIT_ALL,       /* without limit, unless a user event is open */
    AWAIT_OWN_QUEUE, /* without limit, unless a blocked callback keeps it from starting */
};

/* Counts the user events that the program has made and not yet set. */
extern _Atomic size_t open_user_events;

/* These return false if the command, or any command in the queue, has not ended. */
bool await_event(cl_event event, enum wait_limit limit);
bool await_queue(cl_command_queue queue, enum wait_limit limit);

#endif
