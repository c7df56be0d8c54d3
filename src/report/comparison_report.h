/* A comparison's verdicts as text, JSON, JUnit and HTML. */
#ifndef CLR_REPORT_COMPARISON_REPORT_H
#define CLR_REPORT_COMPARISON_REPORT_H

#include "report/device_changes.h"
#include "report/sides.h"
#include "report/tool_result.h"
#include "report/verdict.h"

struct clr_compared {
    const char *baseline, *candidate; /* These describe the devices and their settings. */
    struct clr_side_facts sides[2];   /* These have the parts of those. */
    GArray *changes;
    GArray *verdicts;
    double limit; /* This is the ratio of --slower-than, or 0. */
};

json_t *clr_verdict_json(const struct clr_verdict *verdict);

/* Adds the verdict to the result's text, and returns what it has added. */
const char *clr_report_verdict(struct clr_tool_result *result, const struct clr_verdict *verdict);

/* Moves the verdicts that have only explained culprits to the end, so that what is wrong comes
 * before them in each report. It adds those to the result's text, and returns what it has added. */
const char *clr_report_explained_last(struct clr_tool_result *result, GArray *verdicts);

/* Sets the rest of the result. There must be a verdict. */
void clr_report_comparison(struct clr_tool_result *result, const struct clr_compared *compared);

int clr_write_junit(const struct clr_compared *compared, const char *path, struct clr_error *err);
int clr_write_comparison_page(const struct clr_compared *compared, const char *path,
                              struct clr_error *err);

#endif
