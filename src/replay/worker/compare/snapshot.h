/* The bytes of some memory at one time, so that the commands after that can run again. */
#ifndef CLR_REPLAY_WORKER_COMPARE_SNAPSHOT_H
#define CLR_REPLAY_WORKER_COMPARE_SNAPSHOT_H

#include "replay/worker/compare/written.h"

struct clr_snapshot;

/* The list has struct clr_written_memory, whose memory must live until the last restoring. */
struct clr_snapshot *clr_snapshot_take(struct clr_executor *executor, GArray *list,
                                       struct clr_error *err);
void clr_snapshot_free(struct clr_snapshot *snapshot);

int clr_snapshot_restore(const struct clr_snapshot *snapshot, struct clr_error *err);

#endif
