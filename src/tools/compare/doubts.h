/* The host's part in finding the kinds of a verdict's culprits. See verify/examined.h. */
#ifndef CLR_TOOLS_COMPARE_DOUBTS_H
#define CLR_TOOLS_COMPARE_DOUBTS_H

#include "tools/compare/comparison.h"

bool clr_has_doubts(const struct clr_verdict *verdict);

/* Has the doubts in the history examined. A culprit that is wrong for certain is then no longer in
 * doubt, and the others need a further replay of the candidate. Whatever goes wrong in an
 * experiment is no fault of the trace or the driver: `*has_answers` is then false. */
int clr_examine_doubts(struct clr_comparison *comparison, struct clr_replay_manner manner,
                       struct clr_verdict *verdict, bool *has_answers, struct clr_error *err);

/* Corrects the kinds by what only the host knows: the final rulings, and the two drivers. */
void clr_settle_kinds(const struct clr_comparison *comparison, struct clr_verdict *verdict);

#endif
