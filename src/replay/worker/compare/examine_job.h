/* Serves the requests to examine what the history has in doubt. Each launch that turns out to be
 * wrong for certain is answered with a difference that names its place. */
#ifndef CLR_REPLAY_WORKER_COMPARE_EXAMINE_JOB_H
#define CLR_REPLAY_WORKER_COMPARE_EXAMINE_JOB_H

#include "replay/worker/server.h"

/* The kernels that are launched at the request's `suspects` are left alone. */
int clr_serve_examination(struct clr_server *server, const struct clr_compare_message *request,
                          struct clr_error *err);

#endif
