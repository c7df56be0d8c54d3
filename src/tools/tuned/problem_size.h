/* The problem size of a sweep: the distinct launches of the kernels that its patches change, as the
 * program made them. */
#ifndef CLR_TOOLS_TUNED_PROBLEM_SIZE_H
#define CLR_TOOLS_TUNED_PROBLEM_SIZE_H

#include "base/error.h"
#include "base/texts.h"

#include <jansson.h>

/* Returns the "launches" of a winner, or NULL if `apply` could not serve it. `assignments` has a
 * TARGET=VALUE for each target of the sweep. */
json_t *clr_problem_size(const char *trace, struct clr_texts assignments, struct clr_error *err);

#endif
