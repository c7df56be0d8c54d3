/* Bubblewrap around a worker: no network, no other processes, and of the files only the system's,
 * the driver's and the job's. */
#ifndef CLR_REPLAY_SESSION_SANDBOX_H
#define CLR_REPLAY_SESSION_SANDBOX_H

#include "replay/protocol/protocol.h"

/* Fails unless a sandbox can be made here. */
int clr_sandbox_try(struct clr_error *err);

/* Bubblewrap's options that show a job its files. `folders` may be written. To free. */
char **clr_sandbox_show_job(const struct clr_job_message *job, struct clr_texts folders);

/* The command for a worker with this driver. `shown` is from the above, or NULL. To free. */
char **clr_sandbox_command(const char *program, const char *library, char **shown);

/* Only what loaders and drivers read. To free. */
char **clr_sandbox_environment(void);

#endif
