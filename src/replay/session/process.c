#include "replay/session/process.h"

#include "base/activity.h"

#include <errno.h>

enum { PERIOD_MS = 20, GRACE_SECONDS = 5 };

static double seconds_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

/* A process that must stop gets SIGTERM first, so that it can clean up. */
static int await(struct clr_worker_host *host, struct clr_process *process, bool *hung,
                 struct clr_error *err)
{
    double start = seconds_now();
    double deadline = host->timeout > 0 ? start + host->timeout : G_MAXDOUBLE;

    *hung = false;
    do {
        clr_check_for_stop(host);
        clr_activity_tell("waiting for a compiler or a test, %.0f s", seconds_now() - start);
        if (seconds_now() >= deadline || (host->caught_signal && !*hung)) {
            clr_process_signal(process, *hung ? SIGKILL : SIGTERM);
            *hung = true;
            deadline = seconds_now() + GRACE_SECONDS;
        }
    } while (!clr_process_wait(process, PERIOD_MS));
    return host->caught_signal ? clr_fail_by_signal(host, err) : process->status;
}

int clr_run_process(struct clr_worker_host *host, char **command, int log, bool *hung,
                    struct clr_error *err)
{
    const int descriptors[] = {-1, log, log};
    const struct clr_process_options options = {.command = command,
                                                .descriptors = descriptors,
                                                .count = CLR_COUNT(descriptors),
                                                .is_detached = true,
                                                .orphan_signal = SIGTERM};
    struct clr_process process;
    int status;

    if (clr_process_start(&process, &options) < 0)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot start %s: %s", command[0], g_strerror(errno));
    status = await(host, &process, hung, err);
    clr_process_close(&process);
    return status;
}

int clr_run_in_sandbox(struct clr_worker_host *host, struct clr_worker_command command, int log,
                       bool *hung, struct clr_error *err)
{
    const int descriptors[] = {command.input ? *command.input : -1, log, log};
    struct clr_monitor *monitor;
    int status;

    command.descriptors = descriptors;
    command.count = CLR_COUNT(descriptors);
    monitor = clr_sandbox_start(&host->sandbox, &command, err);
    if (!monitor)
        return -1;
    status = await(host, clr_monitor_process(monitor), hung, err);
    clr_monitor_flush(monitor);
    if (clr_monitor_check_memory(monitor, err) < 0)
        status = -1;
    clr_monitor_close(monitor);
    return status;
}
