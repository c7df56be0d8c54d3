/* Submits a sweep as a job array of shards, and a merge that waits for them. */
#ifndef CLR_CLI_SLURM_H
#define CLR_CLI_SLURM_H

#include "cli/sweep_options.h"

/* Adds the jobs' ids to the object. */
int submit_to_slurm(const struct sweep_request *request, uint64_t points, json_t *object,
                    struct clr_error *err);

#endif
