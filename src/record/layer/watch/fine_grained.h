/* Fine-grained SVM, and host and shared USM: memory that the host uses with no call at all.
 *
 * Each allocation has a shadow: a copy of what a replay has in it at this point. What differs from
 * the shadow before a command, the host has stored. The layer then waits for the command, since
 * afterwards nothing could tell its stores from the host's. What commands have changed becomes an
 * output at the program's next wait. The caller holds the watch lock, unless a comment says not. */
#ifndef CLR_RECORD_LAYER_WATCH_FINE_GRAINED_H
#define CLR_RECORD_LAYER_WATCH_FINE_GRAINED_H

#include "record/layer/watch/accesses.h"

void fine_grained_add(struct memory *memory);
void fine_grained_remove(const struct memory *memory);
/* Whether the program has such memory now. */
bool fine_grained_exists(void);
/* Whether it has ever had any. This needs no lock. */
bool fine_grained_is_used(void);
/* Drops the shadow, after recording it if it is an output. */
void fine_grained_drop_shadow(const struct memory *memory);

/* Call these around a command that uses any such memory. */
void fine_grained_before(struct enqueue *call);
void fine_grained_expect_change(const struct memory *memory);
void fine_grained_after(const struct enqueue *call);
/* Counts such a command while its call blocks. `change` is 1 or -1. */
void fine_grained_count_blocked(int change);

/* Call these around the setting of a user event, which may let such commands run. They take the
 * lock themselves. */
void fine_grained_before_user_event(void);
void fine_grained_after_user_event(void);

/* Records the allocations that finished commands may have changed. */
void fine_grained_record_outputs(void);

#endif
