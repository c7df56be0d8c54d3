/* What `apply` has tuned and what it has left alone, for its messages and its result. */
#ifndef CLR_TOOLS_APPLY_FINDINGS_H
#define CLR_TOOLS_APPLY_FINDINGS_H

#include "replay/session/session.h"

#include <clreplay/apply.h>
#include <jansson.h>

struct clr_findings {
    GMutex lock; /* Any thread may add to the lists. */
    json_t *tuned, *left_alone;
    bool saw_calls;
};

void clr_findings_init(struct clr_findings *findings);
void clr_findings_clear(struct clr_findings *findings);

struct clr_finding {
    const char *kernel, *device;
    const char *size; /* It reads as in "global 64x64, n=60". */
};

/* These add nothing twice. `cause` is the word for scripts, and `reason` the sentence for users. */
void clr_found_tuned(struct clr_findings *findings, struct clr_finding finding,
                     const char *const *set);
void clr_found_alone(struct clr_findings *findings, struct clr_finding finding, const char *cause,
                     const char *reason);
/* Takes back that the launch was tuned. */
void clr_found_failed(struct clr_findings *findings, struct clr_finding finding,
                      const char *reason);

/* Says all of it, and returns the result. */
struct clr_apply_result *clr_findings_report(const struct clr_findings *findings, int status,
                                             struct clr_notes notes);

#endif
