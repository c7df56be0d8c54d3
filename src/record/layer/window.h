/* `record --launches` and `--kernel`: keeps some launches, and the commands between neighbours.
 *
 * A command that is left out makes the memory that it writes stale, and a kept one that uses stale
 * memory is preceded by a snapshot. When the window closes, what its kernels may have written
 * becomes its outputs. With --kernel, each launch is a window. All need the lock of uses.h. */
#ifndef CLR_RECORD_LAYER_WINDOW_H
#define CLR_RECORD_LAYER_WINDOW_H

#include "record/layer/uses.h"

/* Before and after each command. */
bool window_admits(struct enqueue *call);
void window_follow(struct enqueue *call, bool enqueued);

void window_refresh(struct memory *stale, cl_command_queue queue);

#endif
