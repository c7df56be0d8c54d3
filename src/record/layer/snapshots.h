/* Records all that a buffer, image or allocation holds, by reading it. No command may be writing
 * it. `queue` only names the device. What cannot be read is named in the trace. */
#ifndef CLR_RECORD_LAYER_SNAPSHOTS_H
#define CLR_RECORD_LAYER_SNAPSHOTS_H

#include "record/layer/memory.h"

/* As bytes that a replay puts there. */
void snapshot_input(const struct memory *memory, cl_command_queue queue);
/* As bytes that a replay checks. */
void snapshot_output(const struct memory *memory, cl_command_queue queue);

/* The same, for bytes that are at hand. */
void record_output(const struct memory *memory, const struct clr_rows *rows);

/* What the host has stored with no call. With the bytes from `before`, which may be NULL, a replay
 * uploads only those that differ. */
void record_host_store(const struct area *to, const struct clr_rows *before,
                       const struct clr_rows *after);

#endif
