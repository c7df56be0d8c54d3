/* What `reduce` has achieved, as text and JSON. */
#ifndef CLR_REPORT_REDUCTION_REPORT_H
#define CLR_REPORT_REDUCTION_REPORT_H

#include "report/tool_result.h"
#include "report/verdict.h"

struct clr_reduction {
    const char *output;
    const struct clr_verdict *verdict; /* of the new trace; NULL with a user's test */
    uint64_t launches_before, launches, tries;
    bool out_of_time;
    bool has_reference; /* a driver has run the trace to its end, and given the expected outputs */
    bool is_in_bounds;  /* that driver has shown it, without which buffers and data must stay */
    GPtrArray *remaining; /* a line for each piece of the program's code and data that is left */
};

void clr_report_reduction(struct clr_tool_result *result, const struct clr_reduction *reduction);

#endif
