/* The environment of a recorded program. */
#ifndef CLR_TOOLS_RECORD_ENVIRONMENT_H
#define CLR_TOOLS_RECORD_ENVIRONMENT_H

#include "base/texts.h"
#include "record/collect/collector.h"

/* Returns this process's environment with each NAME=VALUE of `more` and the layer added, to free
 * with g_strfreev, or NULL. */
char **clr_recording_environment(const struct clr_spool *spool, struct clr_texts more,
                                 struct clr_error *err);

#endif
