/* Cleans up after SIGKILL: a shell that waits for this process to die, and then runs a command. */
#ifndef CLR_BASE_JANITOR_H
#define CLR_BASE_JANITOR_H

#include <sys/types.h>

/* Zeroed, it is one that has not started. */
struct clr_janitor {
    pid_t pid;
    int pipe;
};

/* These do nothing where no process can be started. */
struct clr_janitor clr_janitor_for_path(const char *path);
struct clr_janitor clr_janitor_for_group(pid_t leader);

/* Ends it without its command. */
void clr_janitor_dismiss(struct clr_janitor *janitor);

#endif
