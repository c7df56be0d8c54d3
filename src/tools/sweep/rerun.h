/* Runs the program itself for each point, up to --jobs at once. */
#ifndef CLR_TOOLS_SWEEP_RERUN_H
#define CLR_TOOLS_SWEEP_RERUN_H

#include "tools/sweep/dispatch.h"

int clr_rerun(struct clr_dispatch *dispatch, struct clr_error *err);

#endif
