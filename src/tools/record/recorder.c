#include "tools/record/recorder.h"

#include "base/host.h"
#include "tools/scrub/scrub.h"

#include <sys/stat.h>

enum { PROBE_SECONDS = 60 };

struct clr_recorder clr_recorder_begin(struct clr_notes notes, int (*interrupt)(void *context))
{
    return (struct clr_recorder){.notes = notes,
                                 .interrupt = interrupt,
                                 .result = g_new0(struct clr_record_result, 1),
                                 .traces = g_ptr_array_new()};
}

struct clr_record_result *clr_recorder_end(struct clr_recorder *recorder)
{
    g_ptr_array_add(recorder->traces, NULL);
    recorder->result->traces = (const char *const *)g_ptr_array_free(recorder->traces, false);
    return recorder->result;
}

void clr_record_result_free(struct clr_record_result *result)
{
    if (!result)
        return;
    g_strfreev((char **)result->traces);
    g_free((char *)result->error);
    g_free(result);
}

void clr_recorder_say_taken(struct clr_recorder *recorder, char *text)
{
    g_mutex_lock(&recorder->lock);
    clr_note(recorder->notes, text);
    g_mutex_unlock(&recorder->lock);
    g_free(text);
}

void clr_recorder_fail(struct clr_recorder *recorder, const struct clr_error *err)
{
    g_mutex_lock(&recorder->lock);
    clr_note(recorder->notes, err->message);
    if (!recorder->result->error) {
        recorder->result->error = g_strdup(err->message);
        recorder->result->cause = err->cause;
    }
    g_mutex_unlock(&recorder->lock);
}

int clr_recorder_interruption(const struct clr_recorder *recorder)
{
    locale_t own = uselocale(clr_host_locale());
    int signal = recorder->interrupt ? recorder->interrupt(recorder->notes.context) : 0;

    uselocale(own);
    return signal;
}

void clr_recorder_wait(struct clr_recorder *recorder)
{
    gint64 patience = g_get_monotonic_time() + G_USEC_PER_SEC;
    int pid;

    while ((pid = clr_collector_running_process(recorder->collector)) &&
           !clr_recorder_interruption(recorder)) {
        gint64 now = g_get_monotonic_time();

        if (recorder->deadline && now > recorder->deadline) {
            recorder->result->hung = true;
            return;
        }
        if (now > patience) {
            clr_recorder_say(
                recorder,
                "waiting for process %d, which still uses OpenCL; Ctrl-C ends its trace here", pid);
            patience = G_MAXINT64;
        }
        g_usleep((gulong)clr_collector_poll(recorder->collector) * G_TIME_SPAN_MILLISECOND);
    }
}

/* Returns the trace's size afterwards. A worker finds the layouts of structs. It builds only what
 * the user's own program has just built, so it needs no sandbox, nor that program's layers. */
static size_t clear_padding(struct clr_recorder *recorder, const struct clr_recording *recording)
{
    const struct clr_spool_control *control = clr_collector_spool(recorder->collector)->control;
    const struct clr_session_options options = {
        .timeout = PROBE_SECONDS,
        .leave_signals = true,
        .confinement = {.no_sandbox = true, .no_layers = true}};
    struct clr_error err;
    struct stat facts;

    if (!control->may_have_padding || control->options.keep_padding ||
        !g_file_test(recording->path, G_FILE_TEST_IS_REGULAR))
        return recording->size;
    if (clr_scrub_arguments(recording->path, &options, &err) < 0)
        clr_recorder_say(
            recorder, "the padding in arguments stays in %s, until `clreplay pack` clears it: %s",
            recording->path, err.message);
    return stat(recording->path, &facts) == 0 ? (size_t)facts.st_size : recording->size;
}

static void announce(struct clr_recorder *recorder, const struct clr_recording *recording,
                     size_t bytes)
{
    g_autofree char *size = g_format_size(bytes);
    g_autofree char *unrecorded = g_strjoinv(", ", (char **)recording->unrecorded->pdata);

    clr_recorder_say(recorder, "wrote %s: %zu launch%s, %s", recording->path, recording->launches,
                     recording->launches == 1 ? "" : "es", size);
    if (recording->spared)
        clr_recorder_say(recorder, "the earlier %s stays; to replace it, rename the new trace",
                         recording->spared);
    if (*recording->cut_short)
        clr_recorder_say(recorder, "the trace is incomplete: %s", recording->cut_short);
    if (*unrecorded)
        clr_recorder_say(recorder, "unrecorded, so a replay may fail or differ: %s", unrecorded);
    if (recording->unwatched)
        clr_recorder_say(recorder,
                         "host arrays or SVM allocations that took too long to watch: %zu. If the "
                         "program changes them without a map, a replay differs; map them, or "
                         "record a part with --launches",
                         recording->unwatched);
    if (recording->binaries)
        clr_recorder_say(recorder,
                         "programs that came as binaries: %zu. Only this driver can replay them; "
                         "to get their source, empty the program's cache or %s",
                         recording->binaries,
                         recorder->is_block ? "turn it off" : "record with --force-source");
    if (recorder->is_block && !recording->launches)
        clr_recorder_say(recorder, "no launch was in the block");
    else if (clr_collector_spool(recorder->collector)->control->options.windowed &&
             !recording->launches)
        clr_recorder_say(recorder, "no launch was in the window; launches count from 0, and "
                                   "`clreplay info` on a whole trace lists the kernels");
}

bool clr_recorder_finish(struct clr_recorder *recorder, struct clr_ending ending)
{
    const struct clr_spool *spool = clr_collector_spool(recorder->collector);
    size_t count = clr_collector_finish(recorder->collector, ending);
    bool is_recoverable = false;
    bool is_good = true;
    struct clr_error err;

    for (size_t i = 0; i < count; i++) {
        const struct clr_recording *recording = clr_collector_recording(recorder->collector, i);

        if (recording->path && recording->is_recoverable)
            clr_recorder_say(recorder, "wrote only the start of the trace to %s", recording->path);
        else if (recording->path)
            announce(recorder, recording, clear_padding(recorder, recording));
        if (recording->path)
            g_ptr_array_add(recorder->traces, g_strdup(recording->path));
        if (recording->error.code) {
            clr_recorder_fail(recorder, &recording->error);
            is_good = false;
        }
        is_recoverable = is_recoverable || recording->is_recoverable;
    }
    if (is_recoverable)
        clr_recorder_say(recorder,
                         "the spool is kept; make room, or add -o with another disk, and run: "
                         "clreplay recover %s",
                         spool->folder);
    if (spool->control->process_count <= CLR_MAX_PROCESSES)
        return is_good;
    clr_fail_because(&err, CLR_CAUSE_LIMIT, CLR_CANNOT_RUN,
                     "only the first %d processes were recorded", CLR_MAX_PROCESSES);
    clr_recorder_fail(recorder, &err);
    return false;
}
