/* Which of a kernel's arguments are part of the problem's size.
 *
 * To leave one out gives a winner to a size at which nobody has checked it, while one too many only
 * leaves a launch alone. So each counts, unless something shows that it is no size. */
#ifndef CLR_TOOLS_TUNED_SIZE_ARGUMENTS_H
#define CLR_TOOLS_TUNED_SIZE_ARGUMENTS_H

#include "graph/op.h"

#include <jansson.h>

/* The values that one kernel's arguments have had, in its launches with one range. */
struct clr_argument_values;

struct clr_argument_values *clr_argument_values_new(const struct clr_kernel *kernel);
void clr_argument_values_free(void *values);
void clr_argument_values_add(struct clr_argument_values *values, const struct clr_launch *launch);

/* Call these once all launches have been added. The first returns the sizes among the arguments of
 * one of them, as winners.h has them, and the second a digest of those. */
json_t *clr_size_arguments(const struct clr_argument_values *values,
                           const struct clr_launch *launch);
uint64_t clr_size_arguments_digest(const struct clr_argument_values *values,
                                   const struct clr_launch *launch);

#endif
