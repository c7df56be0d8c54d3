/* The traces that maxerr and --verify hold the runs of a program against.
 *
 * That is the sweep's trace, if it has one. Otherwise it is a run without patches, with the point's
 * own command line and environment. A sweep that patches nothing would so compare each run with
 * itself, and takes that of point 0 instead. */
#ifndef CLR_TOOLS_SWEEP_REFERENCE_RUNS_H
#define CLR_TOOLS_SWEEP_REFERENCE_RUNS_H

#include "tools/sweep/live_run.h"

bool clr_needs_references(const struct clr_sweep *sweep);
bool clr_is_compared_with_point_zero(const struct clr_sweep *sweep);

/* Several threads may use it at once. */
struct clr_references;

struct clr_references *clr_references_new(const struct clr_sweep *sweep, struct clr_live *live);
void clr_references_free(struct clr_references *references);

/* Returns the path of the trace for that point and device, or NULL. It may run the program. The
 * trace stays until it is given back. */
const char *clr_reference_take(struct clr_references *references, uint64_t point, size_t device,
                               struct clr_error *err);
void clr_reference_give_back(struct clr_references *references, const char *trace);

#endif
