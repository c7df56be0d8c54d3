/* In the worker: makes a replay's buffers with something beside them that shows an access out of
 * bounds. Images, pipes and shared virtual memory are left as they are. */
#ifndef CLR_REPLAY_ENGINE_FENCES_H
#define CLR_REPLAY_ENGINE_FENCES_H

#include "replay/engine/executor.h"

enum clr_fence_kind {
    /* Each buffer is made longer. A store there changes the pattern, and a load gets it. */
    CLR_FENCE_MARGIN,
    /* On a CPU, each buffer ends, or starts, at pages that cannot be touched. */
    CLR_FENCE_PAGES_AFTER,
    CLR_FENCE_PAGES_BEFORE,
};

struct clr_fence {
    enum clr_fence_kind kind;
    unsigned char pattern;
};

struct clr_fences;

struct clr_fences *clr_fences_new(struct clr_executor *executor, struct clr_fence fence,
                                  size_t margin);
/* No command may be running, here and for the check. */
void clr_fences_free(struct clr_fences *fences);

/* Makes the op's buffers, full of zeros, before the executor would. */
int clr_fences_prepare(struct clr_fences *fences, const struct clr_op *op, struct clr_error *err);

/* Fails if anything has changed the pattern. */
int clr_fences_check(const struct clr_fences *fences, struct clr_error *err);

#endif
