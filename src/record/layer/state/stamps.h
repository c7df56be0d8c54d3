/* When and from where the program made a call. The collector decides which times a trace keeps. */
#ifndef CLR_RECORD_LAYER_STATE_STAMPS_H
#define CLR_RECORD_LAYER_STATE_STAMPS_H

#include "trace/codec/spool.h"

/* Call this once, when the recorder is connected. */
void stamps_start(void);

/* Both count as struct clr_stamp does, and return 0 if times are not recorded. */
uint64_t stamp_time(void);
uint64_t stamp_duration_since(uint64_t time);

/* Returns the site of the call that this thread is in, or 0. */
uint64_t stamp_site_locked(void);

/* Gives an entry that has no status yet the time since its call began. It may be NULL. */
void stamp_duration(struct clr_spool_entry *entry);

#endif
