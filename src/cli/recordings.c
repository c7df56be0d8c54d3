#include "cli/recordings.h"

#include "cli/cli.h"
#include "tools/scrub/scrub.h"

#include <signal.h>
#include <sys/stat.h>

enum { PROBE_SECONDS = 60 };

/* The layouts come from a worker of ours, which is none of the program's layers' business. */
static void clear_padding(const char *path)
{
    struct clr_error err;
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    g_unsetenv("OPENCL_LAYERS");
    if (clr_scrub_arguments(path, &(struct clr_session_options){.timeout = PROBE_SECONDS}, &err) <
        0)
        say("the padding in arguments stays in %s, until `clreplay pack` clears it: %s", path,
            err.message);
}

/* Returns its size. */
static size_t finish_file(const struct clr_recording *recording,
                          const struct clr_spool_control *control)
{
    struct stat facts;

    if (!control->may_have_padding || control->options.keep_padding || !recording->launches ||
        !g_file_test(recording->path, G_FILE_TEST_IS_REGULAR))
        return recording->size;
    clear_padding(recording->path);
    return stat(recording->path, &facts) == 0 ? (size_t)facts.st_size : recording->size;
}

static void announce(const struct clr_recording *recording, size_t bytes,
                     const struct clr_spool_control *control)
{
    g_autofree char *size = g_format_size(bytes);
    g_autofree char *unrecorded = g_strjoinv(", ", (char **)recording->unrecorded->pdata);

    say("wrote %s: %zu launch%s, %s", recording->path, recording->launches,
        recording->launches == 1 ? "" : "es", size);
    if (recording->spared)
        say("the earlier %s stays; to replace it, rename the new trace", recording->spared);
    if (*recording->cut_short)
        say("the trace is incomplete: %s", recording->cut_short);
    if (*unrecorded)
        say("unrecorded, so a replay may fail or differ: %s", unrecorded);
    if (recording->unwatched)
        say("host arrays or SVM allocations that took too long to watch: %zu. If the program "
            "changes them without a map, a replay differs; map them, or record a part with "
            "--launches",
            recording->unwatched);
    if (recording->binaries)
        say("programs that came as binaries: %zu. Only this driver can replay them; to get their "
            "source, empty the program's cache or record with --force-source",
            recording->binaries);
    if (control->options.windowed && !recording->launches)
        say("no launch was in the window; launches count from 0, and `clreplay info` on a whole "
            "trace lists the kernels");
}

bool conclude_recordings(const struct clr_collector *collector, size_t count)
{
    const struct clr_spool_control *control = clr_collector_spool(collector)->control;
    bool good = control->process_count <= CLR_MAX_PROCESSES;
    bool is_recoverable = false;

    for (size_t i = 0; i < count; i++) {
        const struct clr_recording *recording = clr_collector_recording(collector, i);

        if (recording->path && recording->is_recoverable)
            say("wrote only the start of the trace to %s", recording->path);
        else if (recording->path)
            announce(recording, finish_file(recording, control), control);
        if (recording->error.code)
            say_text(recording->error.message);
        good &= !recording->error.code;
        is_recoverable |= recording->is_recoverable;
    }
    if (is_recoverable)
        say("the spool is kept; make room, or add -o with another disk, and run: clreplay recover "
            "%s",
            clr_collector_spool(collector)->folder);
    if (control->process_count > CLR_MAX_PROCESSES)
        say("only the first %d processes were recorded", CLR_MAX_PROCESSES);
    return good;
}
