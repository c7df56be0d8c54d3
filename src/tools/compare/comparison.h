/* Compares traces on two drivers, or on one against their recordings, from the supervisor's side.
 *
 * Both drivers first replay at full speed. Only if their outputs differ do they run in lockstep,
 * and then some more times, to tell a race from a driver's fault: see repeats.h. */
#ifndef CLR_TOOLS_COMPARE_COMPARISON_H
#define CLR_TOOLS_COMPARE_COMPARISON_H

#include "replay/session/session.h"
#include "report/verdict.h"

enum clr_compare_part {
    CLR_COMPARE_DIGEST,
    CLR_COMPARE_LEAD,
    CLR_COMPARE_FOLLOW,
    CLR_COMPARE_FOLLOW_ITSELF, /* the baseline does */
    CLR_COMPARE_TIME
};
enum clr_role_in_comparison { CLR_BASELINE, CLR_CANDIDATE, CLR_SECOND_BASELINE, CLR_ROLES };

struct clr_comparison {
    const char *baseline, *candidate; /* as --device takes them; no baseline means the recording */
    struct clr_session_options options;
    struct clr_job_message job; /* its tolerances, and the candidate's patches */
    bool every_launch;          /* lockstep, even if the outputs are equal */
    unsigned stability_runs;

    /* The rest starts zeroed. */
    struct clr_session *supervisors[CLR_ROLES];
    const char *devices[CLR_ROLES];   /* in words; interned */
    const char *libraries[CLR_ROLES]; /* interned */
    bool has_one_version;             /* of one driver on both sides, for the current trace */
};

void clr_comparison_clear(struct clr_comparison *comparison);

/* Chooses the role's device, unless that is done. NULL on failure. */
struct clr_session *clr_comparison_open(struct clr_comparison *comparison,
                                        enum clr_role_in_comparison role, const char *trace,
                                        struct clr_error *err);

/* Whether the candidate is the baseline itself, so that all that differs is instability. */
bool clr_comparison_is_self(const struct clr_comparison *comparison);

/* A fault of the trace or of a driver is a verdict. Clear that even after a failure. */
int clr_compare_trace(struct clr_comparison *comparison, const char *trace,
                      struct clr_verdict *verdict, struct clr_error *err);

struct clr_replay_manner {
    bool outputs_only;   /* a lockstep runs at full speed, and compares nothing else */
    const char *history; /* NULL, or the file in which the replays keep what they have seen */
};

/* One replay of the verdict's trace by that role, against the baseline or the recording. It adds
 * the culprits to the verdict, or makes a fault its status. */
int clr_comparison_replay(struct clr_comparison *comparison, enum clr_role_in_comparison role,
                          struct clr_replay_manner manner, struct clr_verdict *verdict,
                          struct clr_error *err);

struct clr_job_message clr_comparison_job(const struct clr_comparison *comparison,
                                          enum clr_role_in_comparison role, const char *trace,
                                          enum clr_compare_part part);

/* Makes a job's failure the verdict. */
void clr_comparison_take_fault(const struct clr_comparison *comparison,
                               enum clr_role_in_comparison role,
                               const struct clr_report_message *report,
                               struct clr_verdict *verdict);

#endif
