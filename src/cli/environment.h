/* The environment of a recorded program. */
#ifndef CLR_CLI_ENVIRONMENT_H
#define CLR_CLI_ENVIRONMENT_H

#include "record/collect/collector.h"

/* NULL on failure. */
char **make_environment(const struct clr_spool *spool, struct clr_error *err);

#endif
