/* The command line of `sweep`. */
#ifndef CLR_CLI_SWEEP_OPTIONS_H
#define CLR_CLI_SWEEP_OPTIONS_H

#include "cli/cli.h"
#include "tools/sweep/sweep.h"

struct sweep_request {
    const char *trace; /* NULL with --rerun */
    struct clr_sweep_options sweep;
    bool is_slurm_shard; /* its best point and its page are the merge's to give */
    uint64_t slurm;      /* how many shards to submit, or 0 */
    struct clr_texts sbatch;
};

extern const char *const executor_names[3];

int parse_sweep(struct clr_arguments *arguments, struct sweep_request *request,
                struct clr_error *err);

#endif
