/* The two drivers of a comparison, and single replays of one against the other. */
#ifndef CLR_TOOLS_COMPARE_COMPARISON_H
#define CLR_TOOLS_COMPARE_COMPARISON_H

#include "base/scratch.h"
#include "tools/compare/deviations.h"
#include "tools/compare/stored_side.h"
#include "tools/run/tool_call.h"

enum clr_comparison_role { CLR_BASELINE, CLR_CANDIDATE, CLR_SECOND_BASELINE, CLR_ROLES };

struct clr_comparison {
    const struct clr_tool_call *call; /* Its device and its patches are the candidate's. */
    const char *baseline; /* It is a device, "" for the default one, or NULL for the recording. */
    /* Unless this is NULL, it is what `baseline` names, which has no session. It is owned here. */
    struct clr_stored_side *stored;
    bool every_launch;   /* Memory is compared after each command, even if the outputs are equal. */
    bool portable;       /* The replays are portable, whatever the call says. */
    bool wants_excerpts; /* Culprits come with both sides' values, for a page. */
    bool takes_first_fault;   /* No further replay looks for a fault's command, or for an excuse. */
    bool skips_repeats;       /* Each difference is taken as it first shows. */
    bool skips_idle_programs; /* Those that nothing is launched from are not built. */
    bool
        keeps_all_culprits; /* A verdict has those of each argument, and not one for each kernel. */
    GPtrArray *evidence;    /* Unless it is NULL, it gets the measures of each difference. */

    /* Each replay gets a fresh worker, so that no stray write and no luck with addresses carries
     * over to the next. A caller that has shown a trace to stay in bounds may set this. */
    bool keeps_worker[CLR_ROLES];

    /* The rest starts zeroed. The texts are interned. */
    struct clr_session *sessions[CLR_ROLES];
    const char *devices[CLR_ROLES], *libraries[CLR_ROLES];
    /* One version of one driver is on both sides of the current trace, with the same patches and
     * variables. */
    bool has_one_version;
    bool has_calls;                    /* Both sides have replayed the current trace's own calls. */
    struct clr_deviations *deviations; /* It is NULL between traces. */
    GBytes *printed[CLR_ROLES]; /* Kernels have printed this in the latest replay for a digest. */
    struct clr_scratch scratch;
    unsigned files;
};

void clr_comparison_clear(struct clr_comparison *comparison);

/* Returns a new name in a temporary folder, or NULL. */
char *clr_comparison_path(struct clr_comparison *comparison, struct clr_error *err);

/* Returns the options for a session with the role's device, patches and variables, which keeps what
 * the driver prints. */
struct clr_session_options clr_comparison_options(const struct clr_comparison *comparison,
                                                  enum clr_comparison_role role);

/* Chooses the role's device, unless that is done. NULL on failure. */
struct clr_session *clr_comparison_open(struct clr_comparison *comparison,
                                        enum clr_comparison_role role, const char *trace,
                                        struct clr_error *err);

/* Whether the candidate is the baseline itself, so that all that differs is instability. */
bool clr_comparison_is_self(const struct clr_comparison *comparison);

/* Whether the patches of both sides allow a replay of the program's own calls. */
bool clr_sides_suit_calls(const struct clr_tool_call *call);

/* Returns the request for the role's part in comparing the current trace. */
struct clr_message clr_comparison_request(const struct clr_comparison *comparison,
                                          enum clr_comparison_role role,
                                          enum clr_compare_part part);

/* Makes the failure of the role's request the verdict. */
void clr_comparison_take_fault(const struct clr_comparison *comparison,
                               enum clr_comparison_role role,
                               const struct clr_report_message *report,
                               struct clr_verdict *verdict);

enum clr_digest_outcome { CLR_OUTPUTS_EQUAL, CLR_OUTPUTS_DIFFER, CLR_NO_OUTPUTS };

/* Replays the verdict's trace on both drivers at once, at full speed. A fault becomes the verdict,
 * and leaves *outcome as it is. */
int clr_comparison_digest(struct clr_comparison *comparison, struct clr_verdict *verdict,
                          enum clr_digest_outcome *outcome, struct clr_error *err);

struct clr_replay_manner {
    bool outputs_only;   /* Both run at full speed, and compare no memory between commands. */
    const char *history; /* The replays keep what they have seen in this file, if there is one. */
    /* Where that saves much, memory is compared only now and then, and around these records. */
    bool bisects;
    struct clr_numbers suspects;
};

/* Replays the verdict's trace in that role, against the baseline or the recording. It adds the
 * culprits to the verdict, or makes a fault the verdict. */
int clr_comparison_replay(struct clr_comparison *comparison, enum clr_comparison_role role,
                          struct clr_replay_manner manner, struct clr_verdict *verdict,
                          struct clr_error *err);

#endif
