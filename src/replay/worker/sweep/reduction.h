/* Launches that reduce an output, for any number of points, to parts: see points/parts.h. */
#ifndef CLR_REPLAY_WORKER_SWEEP_REDUCTION_H
#define CLR_REPLAY_WORKER_SWEEP_REDUCTION_H

#include "clc/types.h"
#include "points/parts.h"
#include "replay/engine/executor.h"

/* A stretch of a buffer for each point. */
struct clr_stretches {
    struct clr_memory *buffer;
    size_t first, stride;
};

/* The `first` and `stride` of what a reduction reads and writes are multiples of this. */
enum { CLR_REDUCTION_ALIGNMENT = 16 };

struct clr_reduction;

/* The first gives all reduced parts, of which only the digest and those in the set `parts` have a
 * meaning; `recorded` is for CLR_PART_ERROR, and must outlive it. The second gives CLR_PART_HASH.
 * `size` is that of one point's output. */
struct clr_reduction *clr_reduction_new(struct clr_executor *executor, size_t size,
                                        struct clr_type type, unsigned parts, const void *recorded);
struct clr_reduction *clr_hash_reduction_new(struct clr_executor *executor, size_t size);
void clr_reduction_free(struct clr_reduction *reduction);

struct clr_program *clr_reduction_program(const struct clr_reduction *reduction);
int clr_reduction_build(const struct clr_reduction *reduction, struct clr_error *err);
int clr_reduction_enqueue(struct clr_reduction *reduction, struct clr_stretches from,
                          struct clr_stretches to, size_t points, struct clr_error *err);

/* Gives CLR_PART_ELEMENT, for the element with which the stretches start. They need be aligned only
 * as its type is. It is not for a hash. */
int clr_reduction_pick(const struct clr_reduction *reduction, struct clr_stretches from,
                       struct clr_stretches to, size_t points, struct clr_error *err);

/* Drops all that it keeps on the device. */
void clr_reduction_forget(struct clr_reduction *reduction);

#endif
