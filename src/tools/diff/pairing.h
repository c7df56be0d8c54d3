/* Finds each step's counterpart in another trace. */
#ifndef CLR_TOOLS_DIFF_PAIRING_H
#define CLR_TOOLS_DIFF_PAIRING_H

#include "tools/diff/steps.h"

/* Returns what clr_align does. Threads interleave differently in each run, so each queue is aligned
 * by itself, and the contents that a buffer is created with go with that buffer. */
size_t *clr_pair_steps(const struct clr_steps *one, const struct clr_steps *other);

/* Returns the index of the parameter in `other` that stands for this one, or CLR_UNPAIRED. */
size_t clr_pair_parameter(const struct clr_kernel *one, size_t index,
                          const struct clr_kernel *other);

#endif
