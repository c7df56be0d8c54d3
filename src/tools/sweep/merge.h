/* Joins the files of a sweep's shards. */
#ifndef CLR_TOOLS_SWEEP_MERGE_H
#define CLR_TOOLS_SWEEP_MERGE_H

#include "tools/sweep/summary.h"

/* See clr_merge. It also fails on a shard without its label, and if the goal is a time that would
 * rank rows which were not verified. */
int clr_merge_shards(const struct clr_merge_options *options, struct clr_sweep_summary *summary,
                     struct clr_error *err);

#endif
