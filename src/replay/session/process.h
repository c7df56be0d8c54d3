/* Runs a command to its end in a supervisor's loop. */
#ifndef CLR_REPLAY_SESSION_PROCESS_H
#define CLR_REPLAY_SESSION_PROCESS_H

#include "replay/session/worker.h"

/* Its stdout and stderr go to `log`. Returns its exit status as a shell gives it, or -1 on a
 * signal. Past the host's timeout it is stopped, with its process group, and *hung is set. */
int clr_run_process(struct clr_worker_host *host, char **command, int log, bool *hung,
                    struct clr_error *err);

#endif
