/* A trace may have been recorded to catch a crash or a hang. */
#ifndef CLR_REPLAY_WORKER_RUN_RECORDED_FAILURE_H
#define CLR_REPLAY_WORKER_RUN_RECORDED_FAILURE_H

#include "graph/resolve/resolver.h"
#include "replay/engine/device.h"

/* Call it once a replay has reached its end. If the program crashed or hung inside an OpenCL call
 * on this very driver, the replay has not shown what happened, and this says so. Otherwise it
 * returns NULL. */
const char *clr_unrepeated_failure(const struct clr_device *device, const struct clr_reader *reader,
                                   const struct clr_summary *summary);

#endif
