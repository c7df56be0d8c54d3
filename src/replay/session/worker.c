#include "replay/session/worker.h"

#include "base/activity.h"
#include "replay/protocol/confinement.h"
#include "replay/session/stacks.h"
#include "replay/session/stop_signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { WATCHDOG_PERIOD_MS = 100, PATIENT_SECONDS = 600, SPIN_MICROSECONDS = 1000 };
/* A wrapper that must stop gets so long to write what it has found. */
enum { GRACE_MS = 10000 };

struct clr_worker {
    struct clr_worker_host *host;
    struct clr_monitor *monitor;
    struct clr_process *process;
    struct clr_shared_memory page;
    struct clr_progress *progress; /* These two are in that page. */
    struct clr_stacks *stacks;
    struct clr_wrapper *wrapper;
    int socket;
    GByteArray *unsent, *received;
    msgpack_zone *zone; /* It holds the latest message. */

    uint64_t last_ticks;
    double idle_seconds;
    bool was_just_asked;
    bool is_silent; /* It has closed its socket, or nothing more that it sends can be trusted. */
    bool hung, is_retired;
};

int clr_check_for_stop(struct clr_worker_host *host)
{
    if (!host->caught_signal && host->catches_signals)
        host->caught_signal = clr_caught_stop_signal();
    if (!host->caught_signal && host->interrupts && clr_was_interrupted(host->interrupts))
        host->caught_signal = SIGINT;
    if (host->caught_signal == SIGINT && host->ignores_interrupts)
        host->caught_signal = 0;
    if (!host->caught_signal && host->deadline && g_get_monotonic_time() >= host->deadline)
        host->caught_signal = SIGALRM;
    return host->caught_signal;
}

int clr_fail_by_signal(const struct clr_worker_host *host, struct clr_error *err)
{
    return clr_fail(err, CLR_SIGNALLED + host->caught_signal, "stopped by a signal (%s)",
                    g_strsignal(host->caught_signal));
}

static bool is_debugged(const struct clr_worker *worker)
{
    return worker->wrapper && worker->wrapper->is_debugger;
}

/* What a wrapper prints is for the user, so its worker has no log. */
static int start_process(struct clr_worker *worker, const char *library, int socket, int page,
                         struct clr_error *err)
{
    const struct clr_worker_host *host = worker->host;
    int log = host->log < 0 || worker->wrapper ? STDERR_FILENO : host->log;
    int output = host->keep_stdout ? STDOUT_FILENO : log;
    int script = worker->wrapper && (is_debugged(worker) || worker->wrapper->is_valgrind)
                     ? clr_wrapper_script(worker->wrapper)
                     : -1;
    const int descriptors[] = {
        [STDIN_FILENO] = is_debugged(worker) ? STDIN_FILENO : -1,
        [STDOUT_FILENO] = output,
        [STDERR_FILENO] = log,
        [CLR_CHANNEL_FD] = socket,
        [CLR_PROGRESS_FD] = page,
        [CLR_SHARED_FD] = host->shared.descriptor,
        [CLR_SCRIPT_FD] = script,
        [CLR_DEBUGGED_OUTPUT_FD] = output,
        [CLR_DEBUGGED_ERRORS_FD] = log,
    };
    const struct clr_worker_command command = {
        .library = library,
        .descriptors = descriptors,
        .count = is_debugged(worker) ? (int)CLR_COUNT(descriptors) : CLR_SCRIPT_FD + (script >= 0),
        .wrapper = worker->wrapper};

    worker->monitor = clr_sandbox_start(&worker->host->sandbox, &command, err);
    if (script >= 0)
        close(script);
    if (!worker->monitor)
        return -1;
    worker->process = clr_monitor_process(worker->monitor);
    return 0;
}

static int start(struct clr_worker *worker, const char *library, struct clr_error *err)
{
    struct clr_worker_page *page = (void *)clr_shared_memory_map(&worker->page, sizeof *page, err);
    int sockets[2];
    int status;

    if (!page)
        return -1;
    worker->progress = &page->progress;
    worker->stacks = &page->stacks;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot start a worker: %s", g_strerror(errno));
    worker->progress->patient = true;
    worker->socket = sockets[0];
    status = start_process(worker, library, sockets[1], worker->page.descriptor, err);
    close(sockets[1]);
    return status;
}

struct clr_worker *clr_worker_spawn(struct clr_worker_host *host, const char *library,
                                    struct clr_wrapper *wrapper, struct clr_error *err)
{
    struct clr_worker *worker = g_new(struct clr_worker, 1);

    *worker = (struct clr_worker){.host = host,
                                  .wrapper = wrapper,
                                  .page = clr_shared_memory_new(),
                                  .socket = -1,
                                  .unsent = g_byte_array_new(),
                                  .received = g_byte_array_new(),
                                  .zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE)};
    if (start(worker, library, err) < 0)
        g_clear_pointer(&worker, clr_worker_close);
    return worker;
}

static void kill_worker(struct clr_worker *worker)
{
    if (worker->wrapper && !clr_process_wait(worker->process, 0)) {
        clr_process_signal(worker->process, SIGTERM);
        clr_process_wait(worker->process, GRACE_MS);
        clr_monitor_flush(worker->monitor);
    }
    clr_process_signal(worker->process, SIGKILL);
}

void clr_worker_retire(struct clr_worker *worker)
{
    if (worker->is_retired)
        return;
    worker->is_retired = true;
    shutdown(worker->socket, SHUT_WR);
    while (!clr_process_wait(worker->process, WATCHDOG_PERIOD_MS))
        if (clr_check_for_stop(worker->host))
            return;
    clr_monitor_flush(worker->monitor);
    if (!worker->wrapper->status)
        worker->wrapper->status = worker->process->status;
}

void clr_worker_close(void *worker)
{
    struct clr_worker *owned = worker;

    if (!owned)
        return;
    if (owned->process)
        kill_worker(owned);
    clr_monitor_close(owned->monitor);
    if (owned->socket >= 0)
        close(owned->socket);
    clr_shared_memory_clear(&owned->page);
    g_byte_array_unref(owned->unsent);
    g_byte_array_unref(owned->received);
    msgpack_zone_free(owned->zone);
    g_free(owned);
}

bool clr_worker_is_idle(const struct clr_worker *worker)
{
    struct pollfd socket = {.fd = worker->socket, .events = POLLIN};

    return !worker->received->len && TEMP_FAILURE_RETRY(poll(&socket, 1, 0)) == 0;
}

/* It never blocks, so that the watchdog runs even while a worker takes nothing. If the worker is
 * gone, the next receive says so. */
static void send_what_fits(struct clr_worker *worker)
{
    GByteArray *unsent = worker->unsent;
    ssize_t count = send(worker->socket, unsent->data, unsent->len, MSG_DONTWAIT | MSG_NOSIGNAL);

    if (count >= 0)
        g_byte_array_remove_range(unsent, 0, (guint)count);
    else if (errno != EAGAIN && errno != EINTR)
        g_byte_array_set_size(unsent, 0);
}

void clr_worker_send(struct clr_worker *worker, const struct clr_message *message)
{
    clr_message_pack(worker->unsent, message);
    worker->idle_seconds = 0;
    worker->was_just_asked = true;
    send_what_fits(worker);
}

static void read_what_has_come(struct clr_worker *worker)
{
    guint8 chunk[16 << 10];
    ssize_t count = recv(worker->socket, chunk, sizeof chunk, MSG_DONTWAIT);

    if (count > 0)
        g_byte_array_append(worker->received, chunk, (guint)count);
    else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        worker->is_silent = true;
}

/* It counts the waiting, not the clock, so that time spent suspended does not make a worker hung.
 */
static void watch(struct clr_worker *worker, gint64 microseconds_waited)
{
    double timeout = worker->host->timeout * (double)MAX(worker->progress->timeouts, 1);
    uint64_t ticks = worker->progress->ticks;

    worker->idle_seconds +=
        MIN((double)microseconds_waited / G_USEC_PER_SEC, WATCHDOG_PERIOD_MS / 1000.0);
    if (ticks != worker->last_ticks)
        worker->idle_seconds = 0;
    worker->last_ticks = ticks;
    /* A process that the worker has started may hold its socket open. */
    if (clr_process_wait(worker->process, 0)) {
        clr_process_signal(worker->process, SIGKILL);
    } else if (timeout > 0 &&
               worker->idle_seconds >=
                   (worker->progress->patient ? MAX(timeout, PATIENT_SECONDS) : timeout)) {
        /* The threads of a wrapper would die of the question. */
        if (!worker->hung && !worker->wrapper)
            clr_ask_for_stacks(worker->process->pid, worker->stacks);
        worker->hung = true;
        kill_worker(worker);
    }
}

/* A kernel may have written over the page. */
static void tell_activity(const struct clr_progress *progress)
{
    int room = (int)sizeof progress->kernel;

    if (progress->in_op && progress->op == CLR_OP_BUILD)
        clr_activity_tell("building a program (record %zu)", progress->record);
    else if (progress->launches && progress->all_launches)
        clr_activity_tell("%zu of %zu launches started, the last of kernel %.*s",
                          progress->launch + 1, progress->all_launches, room, progress->kernel);
    else if (progress->launches)
        clr_activity_tell("%zu launches started, the last of kernel %.*s", progress->launch + 1,
                          room, progress->kernel);
    else if (progress->in_op)
        clr_activity_tell("at record %zu", progress->record);
    else
        clr_activity_tell("starting the replay");
}

static void wait_for_socket(struct clr_worker *worker)
{
    struct pollfd socket = {.fd = worker->socket,
                            .events = worker->unsent->len ? POLLIN | POLLOUT : POLLIN};
    gint64 start = g_get_monotonic_time();

    if (worker->was_just_asked && worker->host->is_cpu_idle && !worker->unsent->len)
        clr_spin_until_readable(worker->socket, SPIN_MICROSECONDS);
    worker->was_just_asked = false;
    if (!is_debugged(worker))
        tell_activity(worker->progress);
    if (poll(&socket, 1, WATCHDOG_PERIOD_MS) <= 0) {
        watch(worker, g_get_monotonic_time() - start);
        worker->is_silent = worker->process->has_ended && poll(&socket, 1, 0) == 0;
        return;
    }
    if (socket.revents & POLLOUT)
        send_what_fits(worker);
    read_what_has_come(worker);
}

enum clr_reception clr_worker_receive(struct clr_worker *worker, struct clr_message *message,
                                      struct clr_error *err)
{
    while (!clr_check_for_stop(worker->host)) {
        enum clr_arrival arrival = clr_message_take(worker->received, message, worker->zone);

        if (arrival == CLR_MESSAGE_WHOLE) {
            clr_monitor_flush(worker->monitor);
            return CLR_RECEIVED;
        }
        if (arrival == CLR_MESSAGE_PARTIAL && !worker->is_silent) {
            wait_for_socket(worker);
            continue;
        }
        if (worker->wrapper && worker->is_silent)
            clr_process_wait(worker->process, GRACE_MS);
        kill_worker(worker);
        if (clr_process_wait(worker->process, WATCHDOG_PERIOD_MS)) {
            clr_monitor_flush(worker->monitor);
            return CLR_WORKER_ENDED;
        }
    }
    clr_fail_by_signal(worker->host, err);
    return CLR_WAIT_STOPPED;
}

const struct clr_progress *clr_worker_progress(const struct clr_worker *worker)
{
    return worker->progress;
}

const struct clr_stacks *clr_worker_stacks(const struct clr_worker *worker)
{
    return worker->stacks;
}

int clr_worker_keep_page(const struct clr_worker *worker)
{
    return fcntl(worker->page.descriptor, F_DUPFD_CLOEXEC, 0);
}

/* Gdb also stops a worker for its breakpoints, and for Ctrl-C. */
int clr_worker_signal(const struct clr_worker *worker)
{
    int noted = worker->stacks->signal;

    if (!noted && worker->stacks->debugger_signal != SIGTRAP &&
        worker->stacks->debugger_signal != SIGINT)
        noted = worker->stacks->debugger_signal;
    return worker->wrapper && noted > 0 && noted < NSIG ? noted : worker->process->signal;
}

bool clr_worker_hung(const struct clr_worker *worker)
{
    return worker->hung;
}

char *clr_worker_fate(const struct clr_worker *worker)
{
    if (worker->hung)
        return g_strdup_printf("hung (no progress for %g s)", worker->host->timeout);
    if (clr_worker_signal(worker))
        return g_strdup_printf("crashed (%s)", g_strsignal(clr_worker_signal(worker)));
    return g_strdup_printf("crashed (exit status %d)", worker->process->status);
}

struct clr_monitor *clr_worker_monitor(const struct clr_worker *worker)
{
    return worker->monitor;
}
