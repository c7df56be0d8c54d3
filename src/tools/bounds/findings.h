/* What `clreplay bounds` has found, and how it tells that. */
#ifndef CLR_TOOLS_BOUNDS_FINDINGS_H
#define CLR_TOOLS_BOUNDS_FINDINGS_H

#include "tools/bounds/trial.h"

struct clr_odd_one {
    const char *kernel; /* It is "" for what is wrong outside of kernels. */
    size_t driver;
};

struct clr_bounds_findings {
    struct clr_texts devices; /* These are as they were given. */
    const char **names;       /* Each device has one. */
    double margin;
    size_t traces;
    GArray *trials;      /* These are struct clr_trial. */
    GArray *odd_ones;    /* These are struct clr_odd_one. */
    GPtrArray *evidence; /* This is what counts of the trials' own. */
    GArray *proposal;
};

static inline struct clr_trial *clr_trial_at(const struct clr_bounds_findings *findings,
                                             guint index)
{
    return &g_array_index(findings->trials, struct clr_trial, index);
}

/* The place of the driver that has the trial's fault. */
static inline size_t clr_faulty_side(const struct clr_trial *trial)
{
    return trial->sides[trial->found.on_baseline ? 0 : 1];
}

/* Fills the result, and returns the file's text to free. */
char *clr_report_bounds(struct clr_tool_result *result, const struct clr_bounds_findings *findings,
                        const char *output);

#endif
