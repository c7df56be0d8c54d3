/* Runs a launch ahead of its turn, any number of times, to see what it does to memory. */
#ifndef CLR_REPLAY_ENGINE_DRY_RUN_H
#define CLR_REPLAY_ENGINE_DRY_RUN_H

#include "replay/engine/executor.h"

/* A buffer or image that the launch may write. */
struct clr_dry_run_memory {
    struct clr_memory *memory;
    size_t argument; /* This is the first argument that has it. */
    size_t size;     /* It leaves out the padding of an image's rows. */
    unsigned char *before;
};

struct clr_dry_run {
    struct clr_executor *executor;
    struct clr_op launch;
    size_t count;
    struct clr_dry_run_memory *memories;
};

/* Waits for all earlier commands. The op must outlive the dry run. Clear it even after a failure.
 */
int clr_dry_run_begin(struct clr_dry_run *dry_run, struct clr_executor *executor,
                      const struct clr_op *op, struct clr_error *err);
void clr_dry_run_clear(struct clr_dry_run *dry_run);

/* Runs the launch, and gives the dry run's memories their first contents back. Returns what the
 * launch had left in each, to unref; NULL on failure. */
GPtrArray *clr_dry_run_run(const struct clr_dry_run *dry_run, struct clr_error *err);

#endif
