/* A block is the stretch that a program records of itself: see trace/codec/standby.h. It is a
 * window that the program opens and closes, as often as it likes.
 *
 * Between blocks nothing follows the commands, so all older memory is stale in a new one. The
 * caller holds the watch lock, unless a comment says not. */
#ifndef CLR_RECORD_LAYER_WATCH_BLOCK_H
#define CLR_RECORD_LAYER_WATCH_BLOCK_H

#include "record/layer/watch/accesses.h"

/* These two take the lock themselves. The first returns false and sets errno on failure. */
bool block_begin(const char *folder);
void block_end(void);

/* These are what window.h has for a window. */
bool block_admits(struct enqueue *call);
void block_after_command(struct enqueue *call, bool enqueued);

/* Lets launches go straight to the driver between blocks. */
void hook_launches_between_blocks(cl_icd_dispatch *table);

#endif
