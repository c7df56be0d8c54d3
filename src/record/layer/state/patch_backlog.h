/* The records that `record --set` needs to follow the program's objects. They wait here until the
 * next build or launch is sent to it. The recorder's lock guards them. */
#ifndef CLR_RECORD_LAYER_STATE_PATCH_BACKLOG_H
#define CLR_RECORD_LAYER_STATE_PATCH_BACKLOG_H

#include "trace/codec/live.h"
#include "trace/codec/spool_writer.h"

/* While this is set, the thread's calls are a patch's work, and their records are not kept. */
extern _Thread_local bool is_applying_patch;

/* Unless it is 0, the thread has sent its next record of this kind as a question already. */
extern _Thread_local enum clr_kind asked_upload;

/* Counts a launch that the driver has accepted, for patches that go by its number. It needs no
 * lock. */
void backlog_count_launch(void);

/* Keeps the record if patches may depend on it. */
void backlog_add_locked(const struct clr_record *record, const struct clr_rows *data);
/* Empties the backlog. Returns its records and then the question, as messages to send and free. */
msgpack_sbuffer backlog_take_locked(const struct clr_record *question);
/* This needs no lock. */
bool backlog_is_full(void);

#endif
