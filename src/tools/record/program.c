#include "tools/record/program.h"

#include "base/janitor.h"
#include "base/process.h"
#include "tools/record/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* How long a program has between SIGTERM and SIGKILL, to clean up. */
enum { GRACE_SECONDS = 5 };

static int start(struct clr_process *process, const struct clr_record_options *options,
                 char **environment, struct clr_error *err)
{
    int log =
        options->log ? open(options->log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
    const int descriptors[] = {-1, log, log};
    struct clr_process_options how = {.command = (char *const *)options->program,
                                      .environment = environment};
    sigset_t mask;
    int status;

    if (options->log && log < 0)
        return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot write %s: %s",
                                options->log, g_strerror(errno));
    if (options->log) {
        how.descriptors = descriptors;
        how.count = CLR_COUNT(descriptors);
        how.is_detached = true;
        how.orphan_signal = SIGKILL;
    } else {
        pthread_sigmask(SIG_BLOCK, NULL, &mask);
        how.mask = &mask;
    }
    status = clr_process_start(process, &how);
    if (status < 0)
        clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN, "cannot run %s: %s",
                         *options->program, g_strerror(errno));
    if (log >= 0)
        close(log);
    return status;
}

/* Returns whether the program was asked to stop. One that runs unattended is killed if it does not,
 * since nobody is there to ask again. */
static bool collect(struct clr_recorder *recorder, struct clr_process *process)
{
    const gint64 grace = (gint64)GRACE_SECONDS * G_USEC_PER_SEC;
    gint64 kill_time = 0;
    bool is_stopped = false;
    bool has_ended;

    do {
        int pause = clr_collector_poll(recorder->collector);
        int signal;
        gint64 now;

        has_ended = clr_process_wait(process, pause);
        signal = clr_recorder_interruption(recorder);
        now = g_get_monotonic_time();
        if (!has_ended && !kill_time && recorder->deadline && now > recorder->deadline) {
            recorder->result->hung = true;
            signal = SIGTERM;
        }
        if (signal && !kill_time && (recorder->result->hung || process->is_detached))
            kill_time = now + grace;
        if (kill_time && now > kill_time)
            signal = SIGKILL;
        if (signal > 0)
            clr_process_signal(process, signal);
        is_stopped = is_stopped || signal;
    } while (!has_ended);
    return is_stopped;
}

int clr_run_recorded(struct clr_recorder *recorder, const struct clr_record_options *options,
                     struct clr_ending *ending, struct clr_error *err)
{
    const struct clr_spool *spool = clr_collector_spool(recorder->collector);
    g_auto(GStrv) environment =
        clr_recording_environment(spool, clr_texts_of(options->environment), err);
    struct clr_janitor janitor = {0};
    struct clr_process process;

    if (!environment || start(&process, options, environment, err) < 0)
        return -1;
    if (options->log)
        janitor = clr_janitor_for_path(spool->folder);
    if (options->timeout > 0)
        recorder->deadline =
            g_get_monotonic_time() + (gint64)(MIN(options->timeout, 1e9) * G_USEC_PER_SEC);
    if (!collect(recorder, &process) && !process.signal)
        clr_recorder_wait(recorder);
    /* Children that have outlasted the time must not run on. */
    if (recorder->result->hung)
        clr_process_signal(&process, SIGKILL);
    *ending = (struct clr_ending){
        .pid = process.pid, .status = process.status, .signalled = process.signal != 0};
    clr_process_close(&process);
    clr_janitor_dismiss(&janitor);
    return 0;
}
