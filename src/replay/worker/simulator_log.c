#include "replay/worker/simulator_log.h"

#include "base/thread.h"
#include "replay/worker/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* A message that nothing follows for so long is whole. The kernel may yet crash, or never end. */
enum { QUIET_MS = 50 };

static struct {
    GMutex lock; /* It guards all of this, and is held while a listener runs. */
    bool is_open, has_listener, has_noted;
    int pipe;
    struct clr_oclgrind_log log;
    struct clr_simulator_listener listener;
} catcher;

static void note(const struct clr_oclgrind_error *error)
{
    size_t line = error->places[0].line;
    g_autofree char *place = line ? g_strdup_printf(", line %zu", line) : g_strdup("");

    if (error->kind == CLR_OCLGRIND_GIVES_UP)
        clr_channel_note("Oclgrind cannot simulate kernel %s%s, and has cut it short: %s",
                         error->kernel, place, error->text);
    else
        clr_channel_note("Oclgrind finds a fault in kernel %s%s, whatever the outputs are: %s; "
                         "`clreplay check TRACE --device oclgrind` lists all, with their fixes",
                         error->kernel, place, error->text);
}

static void take(void *context, const struct clr_oclgrind_error *error)
{
    (void)context;
    if (catcher.listener.take)
        catcher.listener.take(catcher.listener.context, error);
    if (catcher.has_listener || catcher.has_noted)
        return;
    catcher.has_noted = true;
    note(error);
}

static void read_what_has_come(bool is_whole)
{
    char chunk[16 << 10];
    ssize_t count;

    g_mutex_lock(&catcher.lock);
    while ((count = TEMP_FAILURE_RETRY(read(catcher.pipe, chunk, sizeof chunk))) > 0)
        clr_oclgrind_log_feed(&catcher.log, chunk, (size_t)count);
    if (is_whole)
        clr_oclgrind_log_flush(&catcher.log);
    g_mutex_unlock(&catcher.lock);
}

static void *drain(void *context)
{
    struct pollfd readable = {.fd = catcher.pipe, .events = POLLIN};
    bool is_quiet = true;

    (void)context;
    while (!(readable.revents & POLLNVAL)) {
        is_quiet = poll(&readable, 1, is_quiet ? -1 : QUIET_MS) == 0;
        read_what_has_come(is_quiet);
    }
    return NULL;
}

/* Each context reads these variables when it is made, and opens the log by its name. The usual
 * limit counts the errors of the whole process, so one faulty loop would hide all later faults. */
int clr_simulator_log_open(const struct clr_device *device, struct clr_error *err)
{
    g_autofree char *platform = clr_device_platform(device);
    g_autofree char *path = NULL;
    pthread_t thread;
    int ends[2];

    if (strcmp(platform, CLR_OCLGRIND_PLATFORM) != 0 || clr_variable("OCLGRIND_LOG", NULL))
        return 0;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot catch Oclgrind's log: %s", g_strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    path = g_strdup_printf("/proc/self/fd/%d", ends[1]);
    g_setenv("OCLGRIND_LOG", path, true);
    g_setenv("OCLGRIND_MAX_ERRORS", "4294967295", true);
    catcher.pipe = ends[0];
    catcher.log.take = take;
    catcher.is_open = true;
    errno = clr_start_thread(&thread, drain, NULL);
    return errno ? clr_fail(err, CLR_CANNOT_RUN, "cannot start a thread: %s", g_strerror(errno))
                 : 0;
}

void clr_simulator_log_flush(void)
{
    if (catcher.is_open)
        read_what_has_come(true);
}

static void replace_listener(struct clr_simulator_listener listener, bool has_listener)
{
    if (!catcher.is_open)
        return;
    clr_simulator_log_flush();
    g_mutex_lock(&catcher.lock);
    catcher.listener = listener;
    catcher.has_listener = has_listener;
    catcher.has_noted = false;
    g_mutex_unlock(&catcher.lock);
}

void clr_simulator_log_listen(struct clr_simulator_listener listener)
{
    replace_listener(listener, true);
}

void clr_simulator_log_end_request(void)
{
    replace_listener((struct clr_simulator_listener){0}, false);
}
