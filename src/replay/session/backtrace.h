/* Looks up the names in the stacks that a dead worker has left. */
#ifndef CLR_REPLAY_SESSION_BACKTRACE_H
#define CLR_REPLAY_SESSION_BACKTRACE_H

#include "replay/session/worker.h"

/* `page` is the descriptor of that worker's page. Returns JSON to free, as report/backtrace.h takes
 * it, or NULL if that cannot be had: a verdict does not depend on it. */
char *clr_read_backtrace(const struct clr_worker_host *host, const char *library, int page);

#endif
