/* Runs a command to its end, under the timeout and the signal handling of a session. */
#ifndef CLR_REPLAY_SESSION_PROCESS_H
#define CLR_REPLAY_SESSION_PROCESS_H

#include "replay/session/worker.h"

/* Its stdout and stderr go to `log`. Returns its exit status as a shell gives it, or -1 on a
 * signal. Past the host's timeout it is stopped, with its process group, and *hung is set. */
int clr_run_process(struct clr_worker_host *host, char **command, int log, bool *hung,
                    struct clr_error *err);

/* This does the same for a program that is confined as the session's workers are. The command's
 * descriptors are ignored. */
int clr_run_in_sandbox(struct clr_worker_host *host, struct clr_worker_command command, int log,
                       bool *hung, struct clr_error *err);

#endif
