/* What `baseline` tells its user. */
#ifndef CLR_REPORT_BASELINE_REPORT_H
#define CLR_REPORT_BASELINE_REPORT_H

#include "report/tool_result.h"

struct clr_made_baseline {
    char *trace, *output;
    struct clr_error failure; /* It has a code if the file is not written. */
    bool is_trace_at_fault;   /* That failure need not be one for other traces too. */
    uint64_t launches;
    uint64_t kept_launches; /* The file has all that so many of them read and write. */
    uint64_t changed_bytes; /* The launches have changed so many. */
    GPtrArray *varying;     /* These are the interned names of the kernels that vary. */
};

/* These are for an array of those. The second takes both paths. */
GArray *clr_made_baselines_new(void);
void clr_made_baselines_add(GArray *files, char *trace, char *output);

/* Adds its lines to the result's text, and returns them. */
const char *clr_report_made_baseline(struct clr_tool_result *result,
                                     const struct clr_made_baseline *made);
/* `device` is NULL if no trace could be read. */
void clr_report_baselines(struct clr_tool_result *result, const GArray *files, const char *device);

#endif
