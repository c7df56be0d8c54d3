/* Submits a sweep as a job array of shards, and a merge that waits for them. */
#ifndef CLR_TOOLS_SWEEP_SLURM_H
#define CLR_TOOLS_SWEEP_SLURM_H

#include "tools/sweep/summary.h"

/* `given` has the options as the caller gave them, without defaults. */
int clr_submit_to_slurm(const struct clr_sweep *sweep, struct clr_sweep_options given,
                        struct clr_sweep_summary *summary, struct clr_error *err);

#endif
