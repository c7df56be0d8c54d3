/* Removes a temporary file or folder even after SIGKILL: a shell waits for this process to die. */
#ifndef CLR_BASE_JANITOR_H
#define CLR_BASE_JANITOR_H

#include "base/process.h"

/* A zeroed one has not started. */
struct clr_janitor {
    struct clr_process shell;
    int pipe;
};

/* This does nothing where no process can be started. */
struct clr_janitor clr_janitor_for_path(const char *path);

/* Ends the shell, and leaves the path alone. */
void clr_janitor_dismiss(struct clr_janitor *janitor);

#endif
