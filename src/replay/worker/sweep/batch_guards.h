/* The guards between the points' copies of a buffer, which a kernel checks on the device. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_GUARDS_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_GUARDS_H

#include "replay/worker/sweep/prepared_plan.h"

struct clr_batch_guards;

/* `check` is the kernel CLR_CHECK_KERNEL. */
struct clr_batch_guards *clr_batch_guards_new(const struct clr_prepared_plan *prepared,
                                              struct clr_kernel *check, size_t points);
void clr_batch_guards_free(struct clr_batch_guards *guards);

/* The distance from one point's copy of a buffer of this size to the next. */
size_t clr_batch_stride(const struct clr_prepared_plan *prepared, size_t size);

/* Makes a buffer for all copies of this one, to unref. It has guards if this one has. */
struct clr_memory *clr_batch_guards_add(struct clr_batch_guards *guards,
                                        const struct clr_memory *model);

/* Fills all guards, and forgets any damage. */
int clr_batch_guards_fill(struct clr_batch_guards *guards, struct clr_error *err);

/* Makes the batch count as damaged, so that its points run again by themselves. */
int clr_batch_guards_raise(struct clr_batch_guards *guards, struct clr_error *err);

/* What they hold after the commands so far. */
enum clr_guard_value clr_batch_guards_value(const struct clr_batch_guards *guards);

/* Enqueues a check, which leaves them with the value `next`. */
int clr_batch_guards_check(struct clr_batch_guards *guards, enum clr_guard_value next,
                           struct clr_error *err);

/* A READ of a cl_uint that is 0 until a check finds damage. */
const GPtrArray *clr_batch_guards_reads(const struct clr_batch_guards *guards);

#endif
