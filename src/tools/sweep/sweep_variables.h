/* What uses a sweep's free variables, and what is wrong with them. */
#ifndef CLR_TOOLS_SWEEP_SWEEP_VARIABLES_H
#define CLR_TOOLS_SWEEP_SWEEP_VARIABLES_H

#include "tools/sweep/definition.h"

/* Returns the set of bare names in the options' expressions, command and environment. It needs no
 * points, so it can tell which columns of a points file are variables. A name that --set or --vary
 * gives maps to NULL. */
GHashTable *clr_names_in_options(const struct clr_sweep_settings *settings);

/* The sweep must have its space. */
int clr_check_sweep_variables(const struct clr_sweep *sweep, struct clr_error *err);

#endif
