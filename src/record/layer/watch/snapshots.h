/* Records what memory holds, where no call of the program shows it. */
#ifndef CLR_RECORD_LAYER_WATCH_SNAPSHOTS_H
#define CLR_RECORD_LAYER_WATCH_SNAPSHOTS_H

#include "record/layer/state/memory.h"

/* These read all of a buffer, image or allocation, which no command may be writing. A replay
 * uploads an input and checks an output. */
void snapshot_input(const struct memory *memory, cl_device_id device);
void snapshot_output(const struct memory *memory, cl_device_id device);

/* Records an output whose bytes are at hand. */
void record_output(const struct memory *memory, const struct clr_rows *rows);

/* Records what the host has stored. If the bytes from `before` are given, a replay uploads only
 * those that differ. */
void record_host_store(struct area to, const struct clr_rows *before, const struct clr_rows *after);

#endif
