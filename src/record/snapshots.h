/* Records all that a buffer, image or allocation holds, by reading it. No command may be writing
 * it. `queue` only names the device. What cannot be read is named in the trace. */
#ifndef CLR_RECORD_SNAPSHOTS_H
#define CLR_RECORD_SNAPSHOTS_H

#include "record/memory.h"

/* As bytes that a replay puts there. */
void snapshot_input(const struct memory *memory, cl_command_queue queue);
/* As bytes that a replay checks. */
void snapshot_output(const struct memory *memory, cl_command_queue queue);

/* The same two, for bytes that are at hand. */
void record_input(const struct memory *memory, const struct clr_rows *rows);
void record_output(const struct memory *memory, const struct clr_rows *rows);

#endif
