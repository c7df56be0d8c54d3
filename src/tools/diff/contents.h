/* Says how the bytes of two uploads or reads differ. */
#ifndef CLR_TOOLS_DIFF_CONTENTS_H
#define CLR_TOOLS_DIFF_CONTENTS_H

#include "report/trace_differences.h"
#include "tools/diff/steps.h"

/* Sets the difference's remark and values. Each array has an item for each side. */
int clr_describe_contents(const struct clr_steps *sides, const struct clr_step *const *steps,
                          struct clr_trace_difference *difference, struct clr_error *err);

#endif
