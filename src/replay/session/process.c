#include "replay/session/process.h"

#include "base/janitor.h"

enum { GRACE_MS = 5000 };

struct process {
    uv_process_t handle;
    uv_timer_t timer;
    int status, open_handles;
    bool exited, stopped;
};

static void on_process_exit(uv_process_t *handle, int64_t status, int signal)
{
    struct process *process = handle->data;

    process->exited = true;
    process->status = signal ? CLR_SIGNALLED + signal : (int)status;
}

/* First it may clean up. */
static void stop(uv_timer_t *timer)
{
    struct process *process = timer->data;

    uv_kill(-process->handle.pid, process->stopped ? SIGKILL : SIGTERM);
    process->stopped = true;
    uv_timer_start(timer, stop, GRACE_MS, 0);
}

static void on_closed(uv_handle_t *handle)
{
    ((struct process *)handle->data)->open_handles--;
}

int clr_run_process(struct clr_worker_host *host, char **command, int log, bool *hung,
                    struct clr_error *err)
{
    uv_stdio_container_t files[] = {{.flags = UV_IGNORE},
                                    {.flags = UV_INHERIT_FD, .data.fd = log},
                                    {.flags = UV_INHERIT_FD, .data.fd = log}};
    struct process process = {.open_handles = 2};
    struct clr_janitor janitor = {0};
    int status;

    uv_update_time(&host->loop);
    uv_timer_init(&host->loop, &process.timer);
    status = uv_spawn(&host->loop, &process.handle,
                      &(uv_process_options_t){on_process_exit, command[0], command,
                                              .flags = UV_PROCESS_DETACHED,
                                              .stdio_count = CLR_COUNT(files), .stdio = files});
    process.handle.data = process.timer.data = &process;
    if (status == 0)
        janitor = clr_janitor_for_group(process.handle.pid);
    if (host->timeout > 0)
        uv_timer_start(&process.timer, stop, (uint64_t)(MIN(host->timeout, 1e9) * 1000), 0);
    while (status == 0 && !process.exited) {
        if (host->caught_signal && !process.stopped)
            stop(&process.timer);
        uv_run(&host->loop, UV_RUN_ONCE);
    }
    clr_janitor_dismiss(&janitor);
    uv_close((uv_handle_t *)&process.handle, on_closed);
    uv_close((uv_handle_t *)&process.timer, on_closed);
    while (process.open_handles)
        uv_run(&host->loop, UV_RUN_NOWAIT);
    *hung = process.stopped;
    if (status < 0)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot start %s: %s", command[0],
                        uv_strerror(status));
    return host->caught_signal ? clr_fail_by_signal(host, err) : process.status;
}
