/* The window is the part of a program that `record --launches` and `--kernel` keep: some launches,
 * and the commands between them. With --kernel, each launch is a window of its own.
 *
 * A command that is left out makes the memory that it writes stale, and a kept one that uses stale
 * memory is preceded by a snapshot. When the window closes, what its kernels may have written
 * becomes its outputs. The caller holds the watch lock. */
#ifndef CLR_RECORD_LAYER_WATCH_WINDOW_H
#define CLR_RECORD_LAYER_WATCH_WINDOW_H

#include "record/layer/watch/accesses.h"

/* Before each command, opens or closes the window, and returns whether the command is in it. */
bool window_admits(struct enqueue *call);
void window_after_command(struct enqueue *call, bool enqueued);

void window_snapshot_stale(struct memory *stale, cl_command_queue queue);

#endif
