/* What all clEnqueue hooks share: the order in the queue, the wait list, the event and blocking. */
#ifndef CLR_RECORD_LAYER_HOOKS_ENQUEUE_H
#define CLR_RECORD_LAYER_HOOKS_ENQUEUE_H

#include "record/layer/hooks/hooks.h"
#include "record/layer/state/command.h"

/* Records the command, before the driver's call. Unless that blocks, the queue stays locked. */
void enqueue_begin(struct enqueue *call, struct clr_record *record, const struct clr_rows *data);
/* The same in two parts, for a record that is made under the recorder's lock. */
void enqueue_lock(struct enqueue *call);
void enqueue_record_locked(struct enqueue *call, struct clr_record *record,
                           const struct clr_rows *data);

/* The first begins a marker or a barrier, the second any other command that only orders others. */
void enqueue_begin_marker(struct enqueue *call, bool barrier);
void enqueue_begin_stand_in(struct enqueue *call);

/* These two begin a write or an unmap of `rows`, which may be NULL. Between them the reads' lock is
 * held. The record has no bytes if an unfinished read has yet to deliver them. */
void enqueue_lock_upload(struct enqueue *call, const struct clr_rows *rows);
void enqueue_record_upload(struct enqueue *call, struct clr_record *record,
                           const struct clr_rows *rows);

/* Releases the locks early, before a call that may block. */
void enqueue_unlock(struct enqueue *call);

/* Takes the driver's status, and returns it. */
cl_int enqueue_end(struct enqueue *call, cl_int status);

#endif
