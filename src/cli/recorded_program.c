#include "cli/recorded_program.h"

#include "base/install.h"

#include <glib.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

enum { POLL_NANOSECONDS = 10000000 };

/* Binary caches of libraries. A cached binary would tie the trace to one driver. */
static const struct {
    const char *name, *value;
} cache_switches[] = {
    {"PYOPENCL_NO_CACHE", "1"},
    {"OPENCV_OPENCL_CACHE_ENABLE", "0"},
};

static char **make_environment(const struct clr_collector *collector, const char *layer)
{
    char **environment = g_get_environ();
    const char *others = g_environ_getenv(environment, "OPENCL_LAYERS");
    /* First is next to the driver, so the trace has what the driver got. It is also the only entry
     * that children inherit: ocl-icd cuts the variable at its first colon. */
    g_autofree char *layers = g_strconcat(layer, others && *others ? ":" : NULL, others, NULL);

    environment = g_environ_setenv(environment, "OPENCL_LAYERS", layers, true);
    environment =
        g_environ_setenv(environment, CLR_SPOOL_VARIABLE, clr_collector_folder(collector), true);
    if (clr_collector_control(collector)->options.exact_builds)
        return environment;
    for (size_t i = 0; i < CLR_COUNT(cache_switches); i++)
        environment =
            g_environ_setenv(environment, cache_switches[i].name, cache_switches[i].value, true);
    return environment;
}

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

static int supervise(pid_t child, struct clr_collector *collector, const sigset_t *signals)
{
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        struct timespec pause = {.tv_nsec = clr_collector_poll(collector) ? 0 : POLL_NANOSECONDS};
        siginfo_t info;
        int signal = sigtimedwait(signals, &info, &pause);

        /* The terminal's signals reach the program on their own. */
        if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, signal);
    }
    return WIFSIGNALED(status) ? CLR_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

int run_recorded_program(char **command, struct clr_collector *collector, struct clr_error *err)
{
    static const int caught[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    g_auto(GStrv) environment = NULL;
    char layer[PATH_MAX];
    sigset_t signals;
    sigset_t mask;
    pid_t child;
    int error;

    if (clr_installed_file("libclreplay-layer.so", layer, err) < 0)
        return -1;
    environment = make_environment(collector, layer);
    sigemptyset(&signals);
    for (size_t i = 0; i < CLR_COUNT(caught); i++)
        sigaddset(&signals, caught[i]);
    /* They stay blocked, so that a second Ctrl-C cannot cost the trace. */
    sigprocmask(SIG_BLOCK, &signals, &mask);
    signal(SIGCHLD, SIG_DFL);
    error = spawn(command, environment, &mask, &child);
    if (error)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot run %s: %s", command[0], g_strerror(error));
    return supervise(child, collector, &signals);
}
