/* Where the points of a batch have their copies of the plan's per-point memory.
 *
 * Each allocation is replicated as a whole, so that arguments which alias still do. The copies of a
 * buffer lie in one wide buffer, between guards. Those of an image are the layers of an array if a
 * batched launch takes it, and otherwise images of their own. All memory here is only lent. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_MEMORY_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_MEMORY_H

#include "replay/worker/sweep/batch_guards.h"

struct clr_batch_memory;

struct clr_batch_memory *clr_batch_memory_new(const struct clr_prepared_plan *prepared,
                                              struct clr_batch_guards *guards, size_t points);
void clr_batch_memory_free(struct clr_batch_memory *copies);

/* The distance from one point's copy to the next. It is 0 for memory that the points share. */
size_t clr_stride_of(const struct clr_prepared_plan *prepared, const struct clr_memory *memory);

/* An array with that many layers like the 2D image, to unref. */
struct clr_memory *clr_image_array_like(const struct clr_memory *image, size_t layers);

/* What has all points' copies of a buffer, a sub-buffer or a 2D image, from the first point's on.
 * Memory that the points share stands for itself. */
struct clr_memory *clr_batch_wide(struct clr_batch_memory *copies, struct clr_memory *memory);

/* Whether clr_batch_wide has made an array for this image. */
bool clr_batch_is_layered(const struct clr_batch_memory *copies, const struct clr_memory *memory);

/* One point's copy, as an object for the original kernel: a sub-buffer, or an image that is neither
 * layered nor a view. */
struct clr_memory *clr_batch_slice(struct clr_batch_memory *copies, struct clr_memory *memory,
                                   size_t point);

/* The same place in one point's copy, for a transfer. It must not be in an image that is a view. */
struct clr_side clr_batch_side(struct clr_batch_memory *copies, struct clr_side side, size_t point);

#endif
