/* Joins the files of a sweep's shards. */
#ifndef CLR_SWEEP_MERGE_H
#define CLR_SWEEP_MERGE_H

#include "sweep/sweep.h"

/* Fails, and writes nothing, if a point is missing, doubled or foreign; the message names them. */
int clr_merge(struct clr_texts shards, const char *path, void (*note)(const char *text),
              struct clr_sweep_result *totals, struct clr_error *err);

#endif
