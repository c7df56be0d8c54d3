/* Replays a trace that differs some more times, to tell a driver's fault from a race.
 *
 * The workers rule on each element by its history: see verify/stability.h. The more replays
 * there are, the fewer elements of a racy buffer repeat by chance, so they go on while anything
 * varies and some difference is still not excused. */
#ifndef CLR_TOOLS_COMPARE_REPEATS_H
#define CLR_TOOLS_COMPARE_REPEATS_H

#include "tools/compare/comparison.h"

/* After a difference, the baseline runs against itself this many times. */
enum { CLR_STABILITY_RUNS = 3 };

/* The verdict has the culprits of a first replay in that manner, and gets the final ones, or the
 * fault of a repeat. */
int clr_repeat_comparison(struct clr_comparison *comparison, struct clr_replay_manner manner,
                          struct clr_verdict *verdict, struct clr_error *err);

#endif
