/* A smaller kernel could fail because it does something undefined, which would be no fault of the
 * driver. A judge is a further driver that must run it without complaint: Oclgrind, which sees such
 * things, or one that the user trusts, whose results must agree with the baseline's. */
#ifndef CLR_TOOLS_REDUCE_JUDGES_H
#define CLR_TOOLS_REDUCE_JUDGES_H

#include "tools/reduce/result_check.h"

enum clr_judge_role { CLR_SIMULATOR, CLR_TRUSTED_DRIVER, CLR_JUDGES };

/* These warnings of the judge's compiler count as errors. */
enum clr_strictness { CLR_ALL_WARNINGS, CLR_GRAVE_WARNINGS, CLR_NO_WARNINGS, CLR_STRICTNESSES };

struct clr_judge {
    struct clr_session *session;
    bool is_engaged; /* It has passed the trace as it was, and must pass each change. */
    enum clr_strictness strictness;
    double seconds; /* A run that takes longer has a loop without an end. */
};

/* All but the first member start zeroed. */
struct clr_judges {
    struct clr_workspace *workspace;
    struct clr_session_options options;
    char *oclgrind; /* This is its library, or NULL. */
    struct clr_judge judges[CLR_JUDGES];
};

/* `trusted` is a device, or NULL. This fails if there is no such device. The judges get neither
 * side's patches and variables. */
int clr_judges_open(struct clr_judges *judges, const struct clr_session_options *options,
                    const char *trusted, const char *trace, struct clr_error *err);
void clr_judges_close(struct clr_judges *judges);

/* Engages each judge that passes the trace, as strictly as that allows. If none does, it fails with
 * a message that names the way on. */
int clr_judges_engage(struct clr_judges *judges, const struct clr_editable *editable,
                      struct clr_error *err);
void clr_judges_dismiss(struct clr_judges *judges);

/* Whether the judge passes the trace, as one that is not engaged does. Unless `results` is NULL, it
 * gets what the judge gives for the trace's readback, or NULL if nothing is launched. */
bool clr_judge_passes(struct clr_judges *judges, enum clr_judge_role role,
                      const struct clr_editable *editable, struct clr_device_results **results,
                      struct clr_error *err);

#endif
