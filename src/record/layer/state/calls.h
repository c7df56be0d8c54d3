/* Stores the `call` and `returned` records. */
#ifndef CLR_RECORD_LAYER_STATE_CALLS_H
#define CLR_RECORD_LAYER_STATE_CALLS_H

#include "record/layer/state/recorder.h"
#include "record/layer/state/threads.h"

/* Stores the record of the call that this thread is in, unless that is done. A command's hook does
 * so just before its own record, so that calls too are in the order of their queue. */
void call_store_locked(void);
void call_store(void);

/* Gives the thread's call its outcome. `results` may be empty. */
void call_return(cl_int status, struct clr_call_values results);

/* What comes between these two counts as a thread of its own. The first returns what the second
 * takes. */
struct thread nested_thread_begin(void);
void nested_thread_end(struct thread outer);

/* Has the end of each thread recorded. */
void calls_start(void);

#endif
