/* The numbers by which a trace tells threads apart. Each run of a callback counts as a thread. */
#ifndef CLR_RECORD_LAYER_STATE_THREADS_H
#define CLR_RECORD_LAYER_STATE_THREADS_H

#include "record/layer/state/open_calls.h"

struct thread {
    uint64_t id;             /* It is 0 until the thread makes a record. */
    struct open_call *call;  /* It is NULL unless the thread is in a call that has a record. */
    bool is_in_short_launch; /* The record of its launch is to stand for the call too. */
    bool launch_has_offset;
};

extern _Thread_local struct thread this_thread;

/* Has `ended` called when a thread with an id ends. */
void threads_watch(void (*ended)(void *unused));

/* Gives the thread an id unless it has one. */
uint64_t thread_id(void);

/* Whether at most one thread has had an id so far. */
bool has_one_thread(void);

#endif
