#include "replay/session/monitor.h"

#include "base/outfile.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Looking at the process is cheap. Finding the others of its group means listing all there are. */
enum { CHECK_PERIOD_MS = 20, CHECKS_PER_GROUP_CHECK = 25, FLUSH_PAUSE_MICROSECONDS = 50 };
enum { STREAMS = 2 };

struct relay {
    _Atomic int pipe; /* This is -1 if there is none, or once it has ended. */
    int target;
    _Atomic uint64_t bytes;
};

struct clr_monitor {
    struct clr_process process;
    struct clr_grants *grants;
    uint64_t memory_limit;
    pthread_t thread;
    int stop, files;
    pthread_mutex_t
        lock; /* It is held from reading a relay's pipe until those bytes are written. */
    struct relay relays[STREAMS];
    _Atomic bool is_over_limit;
    /* Only the thread uses these. */
    unsigned checks;
    bool was_group_over_limit;
};

static void close_and_clear(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static uint64_t resident_bytes(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid);
    g_autofree char *text = NULL;
    const char *second = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;

    return second ? g_ascii_strtoull(second, NULL, 10) * (uint64_t)getpagesize() : 0;
}

uint64_t clr_monitor_resident_bytes(const struct clr_monitor *monitor)
{
    return resident_bytes(monitor->process.pid);
}

static uint64_t resident_bytes_of_group(pid_t leader)
{
    g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
    uint64_t bytes = 0;

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);

        if (pid > 0 && getpgid(pid) == leader)
            bytes += resident_bytes(pid);
    }
    return bytes;
}

/* A group must be over the limit twice in a row, since a child that is about to become a linker
 * counts its parent's memory again. */
static void check_memory(struct clr_monitor *monitor)
{
    bool is_over = resident_bytes(monitor->process.pid) > monitor->memory_limit;

    if (++monitor->checks % CHECKS_PER_GROUP_CHECK == 0) {
        bool was_over = monitor->was_group_over_limit;

        monitor->was_group_over_limit =
            resident_bytes_of_group(monitor->process.pid) > monitor->memory_limit;
        is_over = is_over || (was_over && monitor->was_group_over_limit);
    }
    if (is_over) {
        monitor->is_over_limit = true;
        clr_process_signal(&monitor->process, SIGKILL);
    }
}

/* A full target must not block the thread, so that is then the descriptor to wait for. */
static struct pollfd wait_of(const struct relay *relay)
{
    struct pollfd target = {.fd = relay->target, .events = POLLOUT};

    if (relay->pipe >= 0 && poll(&target, 1, 0) == 0)
        return target;
    return (struct pollfd){.fd = relay->pipe, .events = POLLIN};
}

/* What the target refuses is lost, as it would be for the worker itself. */
static void pass_on(struct clr_monitor *monitor, struct relay *relay)
{
    char chunk[PIPE_BUF];
    ssize_t count;

    pthread_mutex_lock(&monitor->lock);
    count = read(relay->pipe, chunk, sizeof chunk);
    if (count == 0)
        close(atomic_exchange(&relay->pipe, -1));
    for (ssize_t done = 0, step = 1; done < count && step > 0; done += step)
        step = write(relay->target, chunk + done, (size_t)(count - done));
    relay->bytes += (uint64_t)MAX(count, 0);
    pthread_mutex_unlock(&monitor->lock);
}

void clr_monitor_flush(struct clr_monitor *monitor)
{
    for (struct relay *relay = monitor->relays; relay < monitor->relays + STREAMS; relay++) {
        int waiting = 0;
        uint64_t goal;

        pthread_mutex_lock(&monitor->lock);
        if (relay->pipe >= 0)
            ioctl(relay->pipe, FIONREAD, &waiting);
        goal = relay->bytes + (uint64_t)waiting;
        pthread_mutex_unlock(&monitor->lock);
        while (relay->bytes < goal && relay->pipe >= 0 && usleep(FLUSH_PAUSE_MICROSECONDS) == 0)
            continue;
    }
}

static void *attend(void *context)
{
    enum { STOP = STREAMS, FILES, WAITS };
    struct clr_monitor *monitor = context;
    g_autoptr(GHashTable) outfiles =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)clr_outfile_close);
    struct pollfd waits[WAITS] = {[STOP] = {.fd = monitor->stop, .events = POLLIN}};
    gint64 last_check = g_get_monotonic_time();

    while (!waits[STOP].revents) {
        waits[FILES] = (struct pollfd){.fd = monitor->files, .events = POLLIN};
        for (size_t i = 0; i < STREAMS; i++)
            waits[i] = wait_of(&monitor->relays[i]);
        poll(waits, WAITS, monitor->memory_limit ? CHECK_PERIOD_MS : -1);
        for (size_t i = 0; i < STREAMS; i++)
            if (waits[i].revents && waits[i].events == POLLIN)
                pass_on(monitor, &monitor->relays[i]);
        if (waits[FILES].revents && !clr_grants_serve(monitor->grants, monitor->files, outfiles))
            close_and_clear(&monitor->files);
        if (monitor->memory_limit &&
            g_get_monotonic_time() - last_check >= CHECK_PERIOD_MS * G_TIME_SPAN_MILLISECOND) {
            check_memory(monitor);
            last_check = g_get_monotonic_time();
        }
    }
    return NULL;
}

static int start_thread(struct clr_monitor *monitor)
{
    errno = clr_start_thread(&monitor->thread, attend, monitor);
    return errno ? -1 : 0;
}

/* Puts the far end of a pipe in the place of each stream, and in `far_ends`. Two streams with one
 * target share a pipe, which keeps their order. */
static int open_relays(struct clr_monitor *monitor, int *streams, int *far_ends)
{
    for (size_t i = 0; i < STREAMS; i++) {
        int ends[2];

        if (i && streams[i] == monitor->relays[0].target) {
            streams[i] = streams[0];
            continue;
        }
        if (pipe2(ends, O_CLOEXEC) < 0)
            return -1;
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        monitor->relays[i] = (struct relay){.pipe = ends[0], .target = streams[i]};
        streams[i] = far_ends[i] = ends[1];
    }
    return 0;
}

static int start_process(struct clr_monitor *monitor, const struct clr_monitor_options *options,
                         int far_ends[STREAMS + 1])
{
    struct clr_process_options process = options->process;
    int descriptors[CLR_MAX_INHERITED];
    int sockets[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) < 0)
        return -1;
    memcpy(descriptors, process.descriptors, (size_t)process.count * sizeof *descriptors);
    monitor->files = sockets[0];
    descriptors[process.count++] = far_ends[STREAMS] = sockets[1];
    process.descriptors = descriptors;
    if (options->relays_output &&
        open_relays(monitor, descriptors + MAX(options->first_relayed, STDOUT_FILENO), far_ends) <
            0)
        return -1;
    return clr_process_start(&monitor->process, &process);
}

static void free_monitor(struct clr_monitor *monitor)
{
    clr_process_close(&monitor->process);
    close_and_clear(&monitor->stop);
    close_and_clear(&monitor->files);
    for (size_t i = 0; i < STREAMS; i++)
        if (monitor->relays[i].pipe >= 0)
            close(monitor->relays[i].pipe);
    g_free(monitor);
}

struct clr_monitor *clr_monitor_start(const struct clr_monitor_options *options,
                                      struct clr_error *err)
{
    struct clr_monitor *monitor = g_new(struct clr_monitor, 1);
    int far_ends[STREAMS + 1] = {-1, -1, -1};

    *monitor = (struct clr_monitor){.grants = options->grants,
                                    .memory_limit = options->memory_limit,
                                    .stop = eventfd(0, EFD_CLOEXEC),
                                    .files = -1,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .relays = {{.pipe = -1}, {.pipe = -1}}};
    if (monitor->stop < 0 || start_process(monitor, options, far_ends) < 0 ||
        start_thread(monitor) < 0) {
        clr_error_set(err, CLR_CANNOT_RUN, "cannot start %s: %s", options->process.command[0],
                      g_strerror(errno));
        g_clear_pointer(&monitor, free_monitor);
    }
    for (size_t i = 0; i < CLR_COUNT(far_ends); i++)
        close_and_clear(&far_ends[i]);
    return monitor;
}

void clr_monitor_close(struct clr_monitor *monitor)
{
    if (!monitor)
        return;
    clr_process_signal(&monitor->process, SIGKILL);
    eventfd_write(monitor->stop, 1);
    pthread_join(monitor->thread, NULL);
    free_monitor(monitor);
}

struct clr_process *clr_monitor_process(struct clr_monitor *monitor)
{
    return &monitor->process;
}

int clr_monitor_check_memory(const struct clr_monitor *monitor, struct clr_error *err)
{
    if (!monitor->is_over_limit)
        return 0;
    clr_error_set(err, CLR_CANNOT_RUN,
                  "the replay needs more memory than the limit of %.1f MiB; raise it with "
                  "--memory-limit",
                  (double)monitor->memory_limit / (1 << 20));
    return clr_because(err, CLR_CAUSE_LIMIT);
}
