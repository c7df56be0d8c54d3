#ifndef CLR_TOOLS_LOG_PARAMETER_NAMES_H
#define CLR_TOOLS_LOG_PARAMETER_NAMES_H

#include "trace/codec/functions.h"

#include <glib.h>

/* Returns a name for each of the function's parameters. Free the list with g_strfreev. */
char **clr_parameter_names(const struct clr_function *function);

#endif
