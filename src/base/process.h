/* The one way to start a process. It sets no signal handler, and any thread may use it. */
#ifndef CLR_BASE_PROCESS_H
#define CLR_BASE_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

enum { CLR_MAX_INHERITED = 16 };

struct clr_process_options {
    char *const *command;     /* Its first word is looked up in PATH. */
    char *const *environment; /* NULL passes on this process's. */
    const char *folder;       /* NULL passes on the current one. */
    /* These become its descriptors 0, 1, 2 and so on, and it gets no others; -1 gives /dev/null.
     * With a count of 0, it inherits all that are not close-on-exec. */
    const int *descriptors;
    int count;
    /* With a mask, it also inherits which signals are ignored. Otherwise it has the defaults. */
    const sigset_t *mask;
    /* It leads a session of its own, and the signals that are sent to it go to its whole group. */
    bool is_detached;
    /* Unless this is 0, it gets that signal when this process dies. */
    int orphan_signal;
};

/* A zeroed one has not started, and may be closed. */
struct clr_process {
    pid_t pid;
    int pidfd; /* This becomes readable when the process ends. It is -1 before Linux 5.3. */
    bool is_detached, has_ended;
    int lifeline[2];
    int signal; /* This is the signal that has ended it, or 0. */
    int status; /* This is its exit status as a shell gives it. */
};

/* Returns -1 and sets errno on failure. */
int clr_process_start(struct clr_process *process, const struct clr_process_options *options);

/* Returns whether it has ended. A signal cuts the wait short. */
bool clr_process_wait(struct clr_process *process, int milliseconds);

void clr_process_signal(const struct clr_process *process, int signal);

/* Kills it if it still runs. Its status can still be read afterwards. */
void clr_process_close(struct clr_process *process);

#endif
