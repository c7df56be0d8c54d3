/* Compares what kernels print on the baseline and on the candidate. */
#ifndef CLR_TOOLS_COMPARE_PRINTED_TEXTS_H
#define CLR_TOOLS_COMPARE_PRINTED_TEXTS_H

#include "tools/compare/comparison.h"

/* Adds a culprit if the texts of the latest clr_comparison_digest differ. That takes further
 * replays, which tell a fault from a race. */
int clr_compare_printed_texts(struct clr_comparison *comparison, struct clr_verdict *verdict,
                              struct clr_error *err);

#endif
