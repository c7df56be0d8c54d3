/* Checks a sweep's options, gives them their defaults, and makes its points. */
#ifndef CLR_TOOLS_SWEEP_DEFINE_H
#define CLR_TOOLS_SWEEP_DEFINE_H

#include "tools/sweep/definition.h"

/* Finds all that is wrong with the sweep, short of a device. Clear it even after a failure. */
int clr_sweep_define(struct clr_sweep *sweep, struct clr_error *err);

#endif
