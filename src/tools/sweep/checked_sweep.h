/* A sweep with a program, whose rows come from a graph as far as the program bears that out. The
 * program gives the others itself. */
#ifndef CLR_TOOLS_SWEEP_CHECKED_SWEEP_H
#define CLR_TOOLS_SWEEP_CHECKED_SWEEP_H

#include "tools/sweep/dispatch.h"

/* `inferred` gets the distinct patches behind the rows, to free. */
int clr_run_checked(struct clr_dispatch *dispatch, char ***inferred, struct clr_error *err);

#endif
