/* Joins the files of a sweep's shards. */
#ifndef CLR_TOOLS_SWEEP_MERGE_H
#define CLR_TOOLS_SWEEP_MERGE_H

#include "tools/sweep/sweep.h"

/* Fails, and writes nothing, if a point is missing, doubled or foreign; the message names them.
 * Also fails on a shard without its label, and if the goal is a time that ranks unverified rows. */
int clr_merge(struct clr_texts shards, const char *path, struct clr_goal goal,
              struct clr_sweep_result *totals, struct clr_error *err);

#endif
