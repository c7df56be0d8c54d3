/* A stored baseline as the baseline's side of a comparison. It answers from its file what a session
 * would replay for, and the candidate's worker reads the rest itself. */
#ifndef CLR_TOOLS_COMPARE_STORED_SIDE_H
#define CLR_TOOLS_COMPARE_STORED_SIDE_H

#include "baseline/file.h"
#include "report/verdict.h"

struct clr_stored_side {
    const char *given; /* This is a file, or a folder of them. */
    GPtrArray *paths;

    /* These are of the current trace, or NULL if it has no baseline. */
    struct clr_baseline_file *file;
    const struct clr_stored_origin *origin;
    size_t runs_told;
};

/* Whether the value of --baseline, which may be NULL, is such a file or folder, and no driver. */
bool clr_is_stored_baseline(const char *baseline);

/* Returns NULL if it is not. */
struct clr_stored_side *clr_stored_side_new(const char *baseline);
void clr_stored_side_free(struct clr_stored_side *side);

/* Opens the baseline that was made from this trace. */
int clr_stored_side_choose(struct clr_stored_side *side, const char *trace, struct clr_error *err);

/* Gives the report and the printed text of a replay at full speed, which is another of the stored
 * ones each time. `deviations` may be NULL, and gets those of the calls. */
int clr_stored_side_run(struct clr_stored_side *side, bool is_portable,
                        struct clr_report_message *report, GBytes **printed,
                        struct clr_verdict *deviations, struct clr_error *err);

/* Adds a culprit for each argument that has varied between the baseline's runs. */
void clr_stored_side_add_races(const struct clr_stored_side *side, struct clr_verdict *racy);

#endif
