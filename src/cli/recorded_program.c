#include "cli/recorded_program.h"

#include "cli/cli.h"
#include "cli/environment.h"

#include <glib.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

enum { POLL_NANOSECONDS = 10000000 };

/* posix_spawn and not libuv, which would reset the program's signal handling. */
static int spawn(char **command, char **environment, const sigset_t *mask, pid_t *child)
{
    posix_spawnattr_t attributes;
    int error;

    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    error = posix_spawnp(child, command[0], NULL, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* They stay blocked, so that a second Ctrl-C cannot cost the trace. */
static sigset_t block_signals(sigset_t *before)
{
    static const int caught[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t signals;

    sigemptyset(&signals);
    for (size_t i = 0; i < CLR_COUNT(caught); i++)
        sigaddset(&signals, caught[i]);
    sigprocmask(SIG_BLOCK, &signals, before);
    return signals;
}

/* Returns a signal that asks to stop, or 0. */
static int collect(struct clr_collector *collector, const sigset_t *signals, siginfo_t *info)
{
    struct timespec pause = {.tv_nsec = clr_collector_poll(collector) ? 0 : POLL_NANOSECONDS};
    int signal = sigtimedwait(signals, info, &pause);

    return signal > 0 && signal != SIGCHLD ? signal : 0;
}

void await_recorded_processes(struct clr_collector *collector)
{
    sigset_t signals = block_signals(NULL);
    gint64 patience = g_get_monotonic_time() + G_USEC_PER_SEC;
    siginfo_t info;
    int pid;

    while ((pid = clr_collector_running_process(collector)) &&
           !collect(collector, &signals, &info)) {
        if (g_get_monotonic_time() > patience) {
            say("waiting for process %d, which still uses OpenCL; Ctrl-C ends its trace here", pid);
            patience = G_MAXINT64;
        }
    }
}

static struct clr_ending supervise(pid_t child, struct clr_collector *collector,
                                   const sigset_t *signals)
{
    bool stopped = false;
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int signal = collect(collector, signals, &info);

        /* The terminal's signals reach the program on their own. */
        if (signal && info.si_code != SI_KERNEL)
            kill(child, signal);
        stopped |= signal;
    }
    if (!stopped && !WIFSIGNALED(status))
        await_recorded_processes(collector);
    return (struct clr_ending){
        child, WIFSIGNALED(status) ? CLR_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status),
        WIFSIGNALED(status)};
}

int run_recorded_program(char **command, struct clr_collector *collector, struct clr_ending *ending,
                         struct clr_error *err)
{
    g_auto(GStrv) environment = make_environment(clr_collector_spool(collector), err);
    sigset_t mask;
    sigset_t signals = block_signals(&mask);
    pid_t child;
    int error;

    if (!environment)
        return -1;
    signal(SIGCHLD, SIG_DFL);
    error = spawn(command, environment, &mask, &child);
    if (error)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot run %s: %s", command[0], g_strerror(error));
    *ending = supervise(child, collector, &signals);
    return 0;
}
