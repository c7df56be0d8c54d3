/* The differences between two traces' programs. */
#ifndef CLR_TOOLS_DIFF_PROGRAMS_H
#define CLR_TOOLS_DIFF_PROGRAMS_H

#include "report/trace_differences.h"
#include "tools/diff/steps.h"

/* Programs are paired by the launches that `partners` pairs, then by their contents, and then by
 * their order. */
void clr_diff_programs(const struct clr_steps *sides, const size_t *partners,
                       struct clr_trace_differences *differences);

#endif
