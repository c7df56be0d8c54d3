#include "replay/session/worker.h"

#include "base/install.h"
#include "replay/session/sandbox.h"

#include <sys/mman.h>
#include <unistd.h>

enum { WATCHDOG_PERIOD_MS = 100, PATIENT_SECONDS = 600 };

struct clr_worker {
    struct clr_worker_host *host;
    uv_process_t process;
    uv_pipe_t pipe;
    uv_timer_t watchdog;
    int open_handles;
    struct clr_progress *progress;
    uint64_t last_ticks;
    double idle_seconds;
    unsigned awaited; /* READY, and a report for each request; with none, it only waits */
    bool exited, drained, hung;
    int64_t exit_status;
    int signal;
    GByteArray *received;
    msgpack_zone *zone;
    char chunk[64 << 10];
};

static void on_process_exit(uv_process_t *process, int64_t status, int signal)
{
    struct clr_worker *worker = process->data;

    worker->exited = true;
    worker->exit_status = status;
    worker->signal = signal;
    /* Bubblewrap reports a signal as a shell does. */
    if (worker->host->sandbox && status > CLR_SIGNALLED)
        worker->signal = (int)status - CLR_SIGNALLED;
}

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
    if (!worker->exited && !worker->hung && timeout > 0 &&
        worker->idle_seconds >=
            (worker->progress->patient ? MAX(timeout, PATIENT_SECONDS) : timeout)) {
        worker->hung = true;
        uv_process_kill(&worker->process, SIGKILL);
    }
}

static int start_process(struct clr_worker *worker, char **command, const char *library, int page)
{
    g_auto(GStrv) environment = worker->host->sandbox ? clr_sandbox_environment() : g_get_environ();
    int log = worker->host->log < 0 ? STDERR_FILENO : worker->host->log;
    uv_stdio_container_t files[] = {
        {.flags = UV_IGNORE},
        {.flags = UV_INHERIT_FD, .data.fd = worker->host->keep_stdout ? STDOUT_FILENO : log},
        {.flags = UV_INHERIT_FD, .data.fd = log},
        [CLR_CHANNEL_FD] = {.flags = UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE,
                            .data.stream = (uv_stream_t *)&worker->pipe},
        [CLR_PROGRESS_FD] = {.flags = UV_INHERIT_FD, .data.fd = page},
    };

    /* ocl-icd takes a library in the first. The Khronos loader finds no folder there, and takes
     * the second. */
    environment = g_environ_setenv(environment, "OCL_ICD_VENDORS", library, true);
    environment = g_environ_setenv(environment, "OCL_ICD_FILENAMES", library, true);
    /* A driver that calls setlocale must not change how the worker reads and writes numbers. */
    environment = g_environ_setenv(environment, "LC_ALL", "C", true);
    environment = g_environ_setenv(environment, "UV_THREADPOOL_SIZE",
                                   G_STRINGIFY(CLR_MAX_POOL_THREADS), true);
    worker->open_handles++;
    return uv_spawn(&worker->host->loop, &worker->process,
                    &(uv_process_options_t){.exit_cb = on_process_exit,
                                            .file = *command,
                                            .args = command,
                                            .env = environment,
                                            .stdio_count = CLR_COUNT(files),
                                            .stdio = files});
}

static int start(struct clr_worker *worker, char **command, const char *library)
{
    int page = memfd_create("clreplay-progress", MFD_CLOEXEC);
    void *mapped = MAP_FAILED;
    int status;

    if (page >= 0 && ftruncate(page, sizeof *worker->progress) == 0)
        mapped = mmap(NULL, sizeof *worker->progress, PROT_READ | PROT_WRITE, MAP_SHARED, page, 0);
    if (mapped == MAP_FAILED) {
        status = uv_translate_sys_error(errno);
    } else {
        worker->progress = mapped;
        worker->progress->patient = true;
        status = start_process(worker, command, library, page);
    }
    if (page >= 0)
        close(page);
    return status;
}

struct clr_worker *clr_worker_spawn(struct clr_worker_host *host, const char *library, char **shown,
                                    struct clr_error *err)
{
    char program[PATH_MAX];
    g_auto(GStrv) command = NULL;
    struct clr_worker *worker;
    int status;

    if (clr_installed_file("clreplay-worker", program, err) < 0)
        return NULL;
    worker = g_new0(struct clr_worker, 1);
    worker->host = host;
    worker->awaited = 1;
    worker->received = g_byte_array_new();
    worker->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    uv_pipe_init(&host->loop, &worker->pipe, 0);
    uv_timer_init(&host->loop, &worker->watchdog);
    worker->open_handles = 2;
    worker->process.data = worker->pipe.data = worker->watchdog.data = worker;
    command = host->sandbox ? clr_sandbox_command(program, library, shown)
                            : g_strdupv((char *[]){program, NULL});
    status = start(worker, command, library);
    if (status < 0) {
        clr_error_set(err, CLR_CANNOT_RUN, "cannot start %s: %s", *command, uv_strerror(status));
        worker->exited = true;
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
    if (!owned->exited)
        uv_process_kill(&owned->process, SIGKILL);
    while (!owned->exited)
        uv_run(&owned->host->loop, UV_RUN_ONCE);
    if (owned->progress)
        uv_close((uv_handle_t *)&owned->process, on_closed);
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
            return 1;
        }
        if (arrival == CLR_MESSAGE_GARBLED && !worker->exited)
            uv_process_kill(&worker->process, SIGKILL);
        if (worker->exited && worker->drained)
            return 0;
        uv_run(&worker->host->loop, UV_RUN_ONCE);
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
    if (worker->signal)
        return g_strdup_printf("crashed (%s)", g_strsignal(worker->signal));
    return g_strdup_printf("crashed (exit status %d)", (int)worker->exit_status);
}
