/* Submits a sweep as a job array of shards, and a merge that waits for them. */
#ifndef CLR_CLI_SLURM_H
#define CLR_CLI_SLURM_H

#include "cli/cli.h"
#include "sweep/sweep.h"

/* `words` are the command's own, from its name on. `extra` goes to sbatch. Adds the jobs' ids. */
int submit_to_slurm(const struct clr_sweep *sweep, char **words, uint64_t shards,
                    struct clr_texts extra, json_t *object, struct clr_error *err);

#endif
