/* The problem size of a sweep that has a trace: see tools/tuned/problem_size.h. */
#ifndef CLR_TOOLS_SWEEP_SWEEP_SIZE_H
#define CLR_TOOLS_SWEEP_SWEEP_SIZE_H

#include "tools/sweep/definition.h"

#include <jansson.h>

/* Returns NULL if no winner of the sweep could be applied. */
json_t *clr_size_of_sweep(const struct clr_sweep *sweep, struct clr_error *err);

/* Returns the problem size for the sweep's label, from which a merge can take it too. It is NULL if
 * no winner is likely to be kept, or none can be. */
json_t *clr_launches_for_label(const struct clr_sweep *sweep);

#endif
