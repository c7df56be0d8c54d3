/* Makes the stored baseline of one trace. */
#ifndef CLR_TOOLS_BASELINE_MAKING_H
#define CLR_TOOLS_BASELINE_MAKING_H

#include "report/baseline_report.h"
#include "tools/compare/comparison.h"

/* How much to keep: all, or else a share of the memory that launches change. */
struct clr_keep_rule {
    bool keeps_all;
    uint64_t percent;
};

/* The comparison's candidate is the device. `made` has the paths, and gets the rest. */
int clr_make_baseline(struct clr_comparison *comparison, struct clr_keep_rule rule,
                      struct clr_made_baseline *made, struct clr_error *err);

#endif
