/* --best: keeps the winner of each device in the file that `clreplay apply` takes. */
#ifndef CLR_TOOLS_SWEEP_BEST_H
#define CLR_TOOLS_SWEEP_BEST_H

#include "tools/sweep/ranking.h"

/* Call this before the work. */
int clr_check_best(const struct clr_sweep *sweep, struct clr_error *err);

/* It leaves the file alone if no point is ok. */
int clr_keep_best(const struct clr_ranking *ranking, const char *path, struct clr_error *err);

#endif
