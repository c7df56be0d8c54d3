/* Decides which winner a launch gets. The caller holds the tuning's lock.
 *
 * The kernels of one winner may rely on each other's changes, while one of them is launched alike
 * for all problem sizes. So they mark the memory that they write with the winner that they got, or
 * with none. A kernel that follows gets a winner only if the latest mark on its memory agrees. */
#ifndef CLR_RECORD_LAYER_TUNED_SIZES_H
#define CLR_RECORD_LAYER_TUNED_SIZES_H

#include "record/layer/tuned/tuning.h"

/* Returns NULL if the launch is to be left alone. `apply` has then been told. */
struct tuned_size *choose_size(const struct tuned_launch *launch, struct tuning *tuning);

/* Call it after each launch of a tuning that has parts. `size` is NULL if it was left alone. */
void mark_memory(const struct kernel *kernel, const struct tuned_size *size);

#endif
