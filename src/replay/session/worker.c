#include "replay/session/worker.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { WATCHDOG_PERIOD_MS = 100, PATIENT_SECONDS = 600 };

struct clr_worker {
    struct clr_worker_host *host;
    struct clr_monitor *monitor;
    struct clr_process *process;
    uv_pipe_t pipe;
    uv_timer_t watchdog;
    int open_handles;
    struct clr_progress *progress;
    uint64_t last_ticks;
    double idle_seconds;
    unsigned awaited; /* READY, and a report for each request; with none, it only waits */
    bool drained, hung;
    GByteArray *received;
    msgpack_zone *zone;
    char chunk[64 << 10];
};

static void lend_chunk(uv_handle_t *pipe, size_t suggested, uv_buf_t *buffer)
{
    struct clr_worker *worker = pipe->data;

    (void)suggested;
    *buffer = uv_buf_init(worker->chunk, sizeof worker->chunk);
}

static void on_read(uv_stream_t *pipe, ssize_t count, const uv_buf_t *buffer)
{
    struct clr_worker *worker = pipe->data;

    if (count >= 0) {
        g_byte_array_append(worker->received, (const guint8 *)buffer->base, (guint)count);
        return;
    }
    worker->drained = true;
    uv_read_stop(pipe);
}

/* Counts periods, not the clock, so that time spent suspended does not make a worker hung. */
static void on_watchdog(uv_timer_t *timer)
{
    struct clr_worker *worker = timer->data;
    double timeout = worker->host->timeout;
    uint64_t ticks = worker->progress->ticks;

    if (ticks != worker->last_ticks || !worker->awaited)
        worker->idle_seconds = 0;
    else
        worker->idle_seconds += WATCHDOG_PERIOD_MS / 1000.0;
    worker->last_ticks = ticks;
    /* A process that it has started may hold the socket open. */
    if (clr_process_wait(worker->process, 0))
        clr_process_signal(worker->process, SIGKILL);
    else if (!worker->hung && timeout > 0 &&
             worker->idle_seconds >=
                 (worker->progress->patient ? MAX(timeout, PATIENT_SECONDS) : timeout)) {
        worker->hung = true;
        clr_process_signal(worker->process, SIGKILL);
    }
}

static int start_process(struct clr_worker *worker, const char *library, int socket, int page,
                         struct clr_error *err)
{
    int log = worker->host->log < 0 ? STDERR_FILENO : worker->host->log;
    const int descriptors[] = {
        [STDIN_FILENO] = -1,      [STDOUT_FILENO] = worker->host->keep_stdout ? STDOUT_FILENO : log,
        [STDERR_FILENO] = log,    [CLR_CHANNEL_FD] = socket,
        [CLR_PROGRESS_FD] = page,
    };
    const struct clr_worker_command command = {
        .library = library, .descriptors = descriptors, .count = CLR_COUNT(descriptors)};

    worker->monitor = clr_sandbox_start(&worker->host->sandbox, &command, err);
    if (!worker->monitor)
        return -1;
    worker->process = clr_monitor_process(worker->monitor);
    return 0;
}

static int start(struct clr_worker *worker, const char *library, struct clr_error *err)
{
    int page = memfd_create("clreplay-progress", MFD_CLOEXEC);
    void *mapped = MAP_FAILED;
    int sockets[2];
    int status;

    if (page >= 0 && ftruncate(page, sizeof *worker->progress) == 0)
        mapped = mmap(NULL, sizeof *worker->progress, PROT_READ | PROT_WRITE, MAP_SHARED, page, 0);
    worker->progress = mapped == MAP_FAILED ? NULL : mapped;
    if (!worker->progress || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0) {
        status = clr_fail(err, CLR_CANNOT_RUN, "cannot start a worker: %s", g_strerror(errno));
    } else {
        worker->progress->patient = true;
        uv_pipe_open(&worker->pipe, sockets[0]);
        status = start_process(worker, library, sockets[1], page, err);
        close(sockets[1]);
    }
    if (page >= 0)
        close(page);
    return status;
}

struct clr_worker *clr_worker_spawn(struct clr_worker_host *host, const char *library,
                                    struct clr_error *err)
{
    struct clr_worker *worker = g_new0(struct clr_worker, 1);

    worker->host = host;
    worker->awaited = 1;
    worker->received = g_byte_array_new();
    worker->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    uv_pipe_init(&host->loop, &worker->pipe, 0);
    uv_timer_init(&host->loop, &worker->watchdog);
    worker->open_handles = 2;
    worker->pipe.data = worker->watchdog.data = worker;
    if (start(worker, library, err) < 0) {
        clr_worker_close(worker);
        return NULL;
    }
    uv_read_start((uv_stream_t *)&worker->pipe, lend_chunk, on_read);
    uv_timer_start(&worker->watchdog, on_watchdog, WATCHDOG_PERIOD_MS, WATCHDOG_PERIOD_MS);
    return worker;
}

static void on_closed(uv_handle_t *handle)
{
    ((struct clr_worker *)handle->data)->open_handles--;
}

void clr_worker_close(void *worker)
{
    struct clr_worker *owned = worker;

    if (!owned)
        return;
    clr_monitor_close(owned->monitor);
    uv_close((uv_handle_t *)&owned->pipe, on_closed);
    uv_close((uv_handle_t *)&owned->watchdog, on_closed);
    while (owned->open_handles)
        uv_run(&owned->host->loop, UV_RUN_NOWAIT);
    if (owned->progress)
        munmap(owned->progress, sizeof *owned->progress);
    g_byte_array_unref(owned->received);
    msgpack_zone_free(owned->zone);
    g_free(owned);
}

void clr_worker_send(struct clr_worker *worker, const struct clr_message *message)
{
    uv_os_fd_t descriptor;

    if (message->kind != CLR_MESSAGE_TASK)
        worker->awaited++;
    /* If it is gone, the next receive says so. */
    if (uv_fileno((uv_handle_t *)&worker->pipe, &descriptor) == 0)
        clr_message_send(descriptor, message);
}

int clr_fail_by_signal(const struct clr_worker_host *host, struct clr_error *err)
{
    return clr_fail(err, CLR_SIGNALLED + host->caught_signal, "stopped by a signal (%s)",
                    g_strsignal(host->caught_signal));
}

int clr_worker_receive(struct clr_worker *worker, struct clr_message *message,
                       struct clr_error *err)
{
    while (!worker->host->caught_signal) {
        enum clr_arrival arrival = clr_message_take(worker->received, message, worker->zone);

        if (arrival == CLR_MESSAGE_WHOLE) {
            if (message->kind == CLR_MESSAGE_READY || message->kind == CLR_MESSAGE_REPORT)
                worker->awaited--;
            clr_monitor_flush(worker->monitor);
            return 1;
        }
        if (arrival == CLR_MESSAGE_GARBLED || worker->drained)
            clr_process_signal(worker->process, SIGKILL);
        if (worker->drained && clr_process_wait(worker->process, WATCHDOG_PERIOD_MS)) {
            clr_monitor_flush(worker->monitor);
            return 0;
        }
        uv_run(&worker->host->loop, worker->drained ? UV_RUN_NOWAIT : UV_RUN_ONCE);
    }
    return clr_fail_by_signal(worker->host, err);
}

const struct clr_progress *clr_worker_progress(const struct clr_worker *worker)
{
    return worker->progress;
}

bool clr_worker_hung(const struct clr_worker *worker)
{
    return worker->hung;
}

char *clr_worker_fate(const struct clr_worker *worker)
{
    if (worker->hung)
        return g_strdup_printf("hung (no progress for %g s)", worker->host->timeout);
    if (worker->process->signal)
        return g_strdup_printf("crashed (%s)", g_strsignal(worker->process->signal));
    return g_strdup_printf("crashed (exit status %d)", worker->process->status);
}

struct clr_monitor *clr_worker_monitor(const struct clr_worker *worker)
{
    return worker->monitor;
}
