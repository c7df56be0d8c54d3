/* The host's side of a sweep. It owns the result file, and outlives its workers. */
#ifndef CLR_TOOLS_SWEEP_SWEEP_H
#define CLR_TOOLS_SWEEP_SWEEP_H

#include "tools/sweep/summary.h"

/* A failed point is a row. After a failure of the sweep, the rows so far are there to resume. */
int clr_run_sweep(struct clr_sweep *sweep, struct clr_sweep_summary *summary,
                  struct clr_error *err);

#endif
