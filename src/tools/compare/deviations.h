/* The statuses and answers in which each side of a comparison departs from the recording. The sides
 * differ where they do not depart alike. */
#ifndef CLR_TOOLS_COMPARE_DEVIATIONS_H
#define CLR_TOOLS_COMPARE_DEVIATIONS_H

#include "report/verdict.h"

/* Each is the list of culprits in a verdict of its own, which keeps their texts. */
struct clr_deviations {
    struct clr_verdict baseline, candidate;
    bool candidate_has_calls; /* It has not had to fall back on the portable replay. */
};

void clr_deviations_init(struct clr_deviations *deviations);
void clr_deviations_clear(struct clr_deviations *deviations);

/* A deviation that an earlier replay has shown counts once. */
void clr_deviations_add(struct clr_verdict *side, const struct clr_difference_message *deviation);

/* Gives the verdict a culprit or a change for each call in which the sides differ. Such a call goes
 * before a fault of the candidate's, which may follow from it. `has_one_version` says whether both
 * sides are one version of one driver, whose every answer must then be the same. */
void clr_deviations_judge(const struct clr_deviations *deviations, bool has_one_version,
                          struct clr_verdict *verdict);

#endif
