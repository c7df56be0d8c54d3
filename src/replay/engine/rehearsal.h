/* Runs a launch ahead of its turn, any number of times, to see what it does to memory. */
#ifndef CLR_REPLAY_ENGINE_REHEARSAL_H
#define CLR_REPLAY_ENGINE_REHEARSAL_H

#include "replay/engine/executor.h"

/* A buffer or image that the launch may write. */
struct clr_rehearsal_memory {
    struct clr_memory *memory;
    size_t argument; /* the first that has it */
    size_t size;     /* without the padding of an image's rows */
    unsigned char *before;
};

struct clr_rehearsal {
    struct clr_executor *executor;
    struct clr_op launch;
    size_t count;
    struct clr_rehearsal_memory *memories;
};

/* Waits for all earlier commands. The op must outlive the rehearsal. Clear it even after a failure.
 */
int clr_rehearsal_begin(struct clr_rehearsal *rehearsal, struct clr_executor *executor,
                        const struct clr_op *op, struct clr_error *err);
void clr_rehearsal_clear(struct clr_rehearsal *rehearsal);

/* Gives all of a buffer or image these bytes. */
int clr_rehearsal_store(const struct clr_rehearsal *rehearsal, struct clr_memory *memory,
                        const void *bytes, struct clr_error *err);

/* Runs the launch, and gives the rehearsal's memories their first contents back. Returns what the
 * launch had left in each, to unref; NULL on failure. */
GPtrArray *clr_rehearsal_run(const struct clr_rehearsal *rehearsal, struct clr_error *err);

#endif
