/* The waits that the layer adds, where only a finished command shows what to record. None can
 * deadlock: the command may need the host to set a user event, to answer through memory, or to
 * return from a callback. */
#ifndef CLR_RECORD_LAYER_AWAIT_H
#define CLR_RECORD_LAYER_AWAIT_H

#include "record/layer/layer.h"

enum patience {
    AWAIT_BRIEFLY, /* five seconds */
    AWAIT_ALL,     /* without limit, unless a user event is open */
};

/* A driver may start no further command until a callback returns. */
extern _Thread_local unsigned callbacks_in_this_thread;
extern _Atomic unsigned blocked_callbacks;

/* Negative for a command that failed. */
cl_int event_status(cl_event event);
/* False if the command has not ended. */
bool await_event(cl_event event, enum patience patience);
/* The same for all that is in a queue. */
bool await_queue(cl_command_queue queue, enum patience patience);

#endif
