/* A comparison's verdicts as files. */
#ifndef CLR_REPORT_REPORTS_H
#define CLR_REPORT_REPORTS_H

#include "report/verdict.h"

struct clr_compared {
    const char *baseline, *candidate; /* in words */
    const GArray *verdicts;
    double limit; /* of --slower-than, or 0 */
};

int clr_write_junit(const struct clr_compared *compared, const char *path, struct clr_error *err);
int clr_write_comparison_page(const struct clr_compared *compared, const char *path,
                              struct clr_error *err);

#endif
