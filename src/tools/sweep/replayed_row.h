/* The measures that a trace does not hold: times, and buffers that the program never read. A worker
 * gets them from the trace of a point's run, as a sweep of that one point without patches. */
#ifndef CLR_TOOLS_SWEEP_REPLAYED_ROW_H
#define CLR_TOOLS_SWEEP_REPLAYED_ROW_H

#include "points/rows.h"
#include "tools/sweep/live_run.h"

/* It keeps its workers and their builds between points. Several threads may use it at once. */
struct clr_replayers;

/* The options have the measures and the files that the workers are for. All must outlive it. */
struct clr_replayers *clr_replayers_new(const struct clr_sweep *sweep,
                                        const struct clr_sweep_options *options,
                                        struct clr_live *live);
void clr_replayers_free(struct clr_replayers *replayers);

/* Replaces the rows with the one of a recorded run. */
int clr_replay_row(struct clr_replayers *replayers, const struct clr_live_run *run,
                   struct clr_rows *rows, struct clr_error *err);

#endif
