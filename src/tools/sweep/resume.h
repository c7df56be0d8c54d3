/* --resume: decides which rows of an earlier run still apply, and tells the search of them. */
#ifndef CLR_TOOLS_SWEEP_RESUME_H
#define CLR_TOOLS_SWEEP_RESUME_H

#include "tools/sweep/result_writer.h"

/* Counts the rows in the totals. If it refuses them, no file has changed. */
int clr_resume(struct clr_sweep *sweep, struct clr_result_writer *writer,
               struct clr_sweep_result *totals, struct clr_error *err);

#endif
