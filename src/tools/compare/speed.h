/* Times each kernel and build on both drivers.
 *
 * A round has a new worker for each, since a process keeps its luck with addresses and cores. They
 * replay in turn, and the round keeps each one's best time. The interval is Student's, at 99%, on
 * the logarithms of the rounds' ratios. Rounds go on until each interval is clear of the limit. */
#ifndef CLR_TOOLS_COMPARE_SPEED_H
#define CLR_TOOLS_COMPARE_SPEED_H

#include "tools/compare/comparison.h"

enum { CLR_MIN_ROUNDS = 5 };

/* Adds the verdict's speeds, and may make it `slower`. */
int clr_compare_speeds(struct clr_comparison *comparison, double limit, uint64_t max_rounds,
                       struct clr_verdict *verdict, struct clr_error *err);

#endif
