/* What `reduce` has achieved, as text and JSON. */
#ifndef CLR_REPORT_REDUCTION_REPORT_H
#define CLR_REPORT_REDUCTION_REPORT_H

#include "report/tool_result.h"
#include "report/verdict.h"

/* What a program's calls can have beyond one thread that copies to and from one device. */
enum clr_feature { CLR_THREADS, CLR_MAPS, CLR_DEVICES, CLR_FEATURES };

/* Whether a failure needs a feature. */
enum clr_relevance { CLR_NOT_TRIED, CLR_MATTERS, CLR_DOES_NOT_MATTER };

/* The steps of a try at a smaller source. */
enum clr_shrinking_stage {
    CLR_STAGE_JUDGES,
    CLR_STAGE_CANDIDATE,
    CLR_STAGE_BASELINE,
    CLR_STAGE_VERDICT,
    CLR_SHRINKING_STAGES
};

/* The work on the kernels themselves. */
struct clr_shrinking {
    bool has_simulator, has_trusted_driver; /* These are its judges. */
    uint64_t tries, steps;                  /* The steps are the tries that have stayed. */
    size_t lines;                           /* So many are left, once it has started. */
    double seconds[CLR_SHRINKING_STAGES], all_seconds;
    char *obstacle; /* Unless it is NULL, this has kept a source from getting smaller. */
};

struct clr_reduction {
    const char *output;
    const struct clr_verdict *verdict; /* It is NULL with a user's test. */
    const char *command; /* It shows the failure, and is NULL unless a side has settings. */
    uint64_t launches_before, launches, tries;
    uint64_t calls_before, calls; /* They are 0 unless the new trace has the program's calls. */
    size_t lines_before, lines;   /* They count source, and are 0 if the new trace has calls. */
    const struct clr_shrinking *shrinking;
    enum clr_relevance relevance[CLR_FEATURES];
    bool out_of_time;
    bool has_stored_baseline; /* That has given the outputs, so the trace is only cut. */
    bool has_reference;       /* A driver has run the trace to its end, and given the outputs. */
    bool is_in_bounds;        /* Unless that driver shows this, buffers and data must stay. */
    GPtrArray *remaining;     /* This has a line for each piece of code and data that is left. */
};

void clr_report_reduction(struct clr_tool_result *result, const struct clr_reduction *reduction);

#endif
