/* Gets a point's row from a run of the program. What the program has read is measured in its trace,
 * so those values are its own. Times and other buffers come from a replay of that trace. */
#ifndef CLR_TOOLS_SWEEP_LIVE_ROW_H
#define CLR_TOOLS_SWEEP_LIVE_ROW_H

#include "points/rows.h"
#include "tools/sweep/live_run.h"

/* Several threads may use it at once. No program runs on a device while a point is timed there. */
struct clr_live_rows;

/* Both must outlive it. */
struct clr_live_rows *clr_live_rows_new(const struct clr_sweep *sweep, struct clr_live *live,
                                        struct clr_error *err);
void clr_live_rows_free(struct clr_live_rows *maker);

/* Does what clr_live_run does, and adds the row of a run that is recorded. One that cannot be
 * measured becomes unusable. *launches is how many the program has made. */
int clr_live_row(struct clr_live_rows *maker, struct clr_live_run *run, struct clr_rows *rows,
                 uint64_t *launches, struct clr_error *err);

#endif
