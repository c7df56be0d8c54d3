/* Memory changes in ways that no call shows: the host stores into SVM and into the arrays of
 * CL_MEM_USE_HOST_PTR, and commands outside a window are not recorded. Once a program has any of
 * those, each command passes through here, which records such changes to the memory it uses. */
#ifndef CLR_RECORD_LAYER_WATCH_WATCH_H
#define CLR_RECORD_LAYER_WATCH_WATCH_H

#include "record/layer/watch/accesses.h"

/* Takes the watch lock, and decides whether the command is skipped. watch_end releases the lock. */
void watch_begin(struct enqueue *call);
/* Releases the lock for a call that may block. Other threads then leave alone what it writes. */
void watch_pause(struct enqueue *call);
void watch_end(struct enqueue *call, bool enqueued);

/* Records what finished commands have left in host memory. Call it, with no lock held, wherever the
 * program can learn that a command has ended. */
void completion_seen(void);

#endif
