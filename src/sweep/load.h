/* Reads a trace into a sweep's plan, through its patches. */
#ifndef CLR_SWEEP_LOAD_H
#define CLR_SWEEP_LOAD_H

#include "graph/plan.h"
#include "patch/patches.h"
#include "sweep/measure.h"

/* Also gives the measures the recorded bytes that they need. Unless `open_loop`, fails if the host
 * may have fed a measured output from a patched one. */
int clr_load_plan(struct clr_plan *plan, struct clr_reader *reader, struct clr_patches *patches,
                  GArray *measures, bool open_loop, struct clr_error *err);

#endif
