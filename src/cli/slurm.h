/* Submits a sweep as a job array of shards, and a merge that waits for them. */
#ifndef CLR_CLI_SLURM_H
#define CLR_CLI_SLURM_H

#include "cli/sweep_options.h"

/* `words` are the command's own, from its name on. `extra` goes to sbatch. Adds the jobs' ids. */
int submit_to_slurm(const struct sweep_request *request, char **words, uint64_t points,
                    json_t *object, struct clr_error *err);

#endif
