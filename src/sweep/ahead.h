/* Builds the programs of the next variants while the points of one run. */
#ifndef CLR_SWEEP_AHEAD_H
#define CLR_SWEEP_AHEAD_H

#include "graph/plan.h"
#include "replay/device.h"
#include "sweep/variant.h"

/* `plan` is that for `position`, and shows which programs are needed. *started is the first
 * position for which nothing has been started. */
void clr_build_ahead(struct clr_device *device, const struct clr_variants *variants,
                     const struct clr_plan *plan, uint64_t position, uint64_t *started);

#endif
