#include "base/process.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The copies lie above all the numbers that they will take, so that none is overwritten early. */
static int arrange_descriptors(posix_spawn_file_actions_t *actions,
                               const struct clr_process_options *options, int *copies)
{
    for (int i = 0; i < options->count; i++) {
        if (options->descriptors[i] < 0) {
            posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
            continue;
        }
        copies[i] = fcntl(options->descriptors[i], F_DUPFD_CLOEXEC, options->count);
        if (copies[i] < 0)
            return errno;
        posix_spawn_file_actions_adddup2(actions, copies[i], i);
    }
    return options->count ? posix_spawn_file_actions_addclosefrom_np(actions, options->count) : 0;
}

static void set_attributes(posix_spawnattr_t *attributes, const struct clr_process_options *options)
{
    short flags = POSIX_SPAWN_SETSIGMASK;
    sigset_t signals;

    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, options->mask ? options->mask : &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    if (!options->mask)
        flags |= POSIX_SPAWN_SETSIGDEF;
    if (options->is_detached)
        flags |= POSIX_SPAWN_SETSID;
    posix_spawnattr_setflags(attributes, flags);
}

/* When one end of a pipe closes, the kernel signals the owner of the other. This process holds both
 * until it dies. Unlike PR_SET_PDEATHSIG, that reaches a whole group, does not fire when the
 * starting thread ends, and cannot be turned off by the child. */
static void attach_lifeline(struct clr_process *process, int signal)
{
    if (pipe2(process->lifeline, O_CLOEXEC) < 0)
        return;
    for (size_t i = 0; i < CLR_COUNT(process->lifeline); i++) {
        fcntl(process->lifeline[i], F_SETOWN, process->is_detached ? -process->pid : process->pid);
        fcntl(process->lifeline[i], F_SETSIG, signal);
        fcntl(process->lifeline[i], F_SETFL, O_ASYNC);
    }
}

int clr_process_start(struct clr_process *process, const struct clr_process_options *options)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int copies[CLR_MAX_INHERITED] = {0};
    int error;

    *process = (struct clr_process){.is_detached = options->is_detached, .lifeline = {-1, -1}};
    posix_spawnattr_init(&attributes);
    set_attributes(&attributes, options);
    posix_spawn_file_actions_init(&actions);
    if (options->folder)
        posix_spawn_file_actions_addchdir_np(&actions, options->folder);
    error = arrange_descriptors(&actions, options, copies);
    if (!error)
        error =
            posix_spawnp(&process->pid, options->command[0], &actions, &attributes,
                         options->command, options->environment ? options->environment : environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    for (int i = 0; i < options->count; i++)
        if (copies[i] > 0)
            close(copies[i]);
    if (error) {
        errno = error;
        return -1;
    }
    if (options->orphan_signal)
        attach_lifeline(process, options->orphan_signal);
    process->pidfd = (int)syscall(SYS_pidfd_open, process->pid, 0);
    return 0;
}

static void take_status(struct clr_process *process, int flags)
{
    siginfo_t info = {0};

    if (TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)process->pid, &info, WEXITED | flags)) < 0) {
        /* The library's host ignores SIGCHLD or waits for any child, and has taken the status. */
        if (!process->has_ended)
            process->status = CLR_CANNOT_RUN;
        process->has_ended = true;
    } else if (info.si_pid) {
        process->has_ended = true;
        process->signal = info.si_code == CLD_EXITED ? 0 : info.si_status;
        process->status = process->signal ? CLR_SIGNALLED + process->signal : info.si_status;
    }
}

/* The process stays a zombie until it is closed, so that no other can take its number. */
bool clr_process_wait(struct clr_process *process, int milliseconds)
{
    poll(&(struct pollfd){.fd = process->pidfd, .events = POLLIN}, 1, milliseconds);
    take_status(process, WNOHANG | WNOWAIT);
    return process->has_ended;
}

void clr_process_signal(const struct clr_process *process, int signal)
{
    if (process->pid)
        kill(process->is_detached ? -process->pid : process->pid, signal);
}

void clr_process_close(struct clr_process *process)
{
    if (!process->pid)
        return;
    if (!clr_process_wait(process, 0))
        clr_process_signal(process, SIGKILL);
    take_status(process, 0);
    if (process->lifeline[0] >= 0) {
        fcntl(process->lifeline[1], F_SETFL, 0);
        close(process->lifeline[0]);
        close(process->lifeline[1]);
    }
    if (process->pidfd >= 0)
        close(process->pidfd);
    process->pid = 0;
}
