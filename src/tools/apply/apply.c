#include "tools/apply/apply.h"

#include "base/host.h"
#include "base/process.h"
#include "base/scratch.h"
#include "tools/apply/answers.h"
#include "tools/record/environment.h"
#include "tools/record/live_server.h"

#include <errno.h>
#include <sys/mman.h>

enum { POLL_MILLISECONDS = 100 };

static int interruption(const struct clr_apply_options *options)
{
    locale_t own = uselocale(clr_host_locale());
    int signal = options->interrupt ? options->interrupt(options->context) : 0;

    uselocale(own);
    return signal;
}

/* Returns the exit status as a shell gives it, or -1. The program dies with this process, since
 * SIGKILL cannot be passed on. */
static int run_program(const struct clr_apply_options *options, const struct clr_spool *spool,
                       struct clr_error *err)
{
    g_auto(GStrv) environment = clr_recording_environment(spool, (struct clr_texts){0}, err);
    struct clr_process process;
    sigset_t mask;
    const struct clr_process_options how = {.command = (char *const *)options->program,
                                            .environment = environment,
                                            .mask = &mask,
                                            .orphan_signal = SIGKILL};

    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    if (!environment)
        return -1;
    if (clr_process_start(&process, &how) < 0)
        return clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN, "cannot run %s: %s",
                                *options->program, g_strerror(errno));
    while (!clr_process_wait(&process, POLL_MILLISECONDS)) {
        int signal = interruption(options);

        if (signal > 0)
            clr_process_signal(&process, signal);
    }
    clr_process_close(&process);
    return process.status;
}

/* The layer finds its options and the socket in a folder like a spool. */
static int serve_program(const struct clr_apply_options *options, struct clr_answers *answers,
                         char *folder, struct clr_error *err)
{
    struct clr_spool spool = {.folder = folder, .control = clr_spool_map_control(folder, true)};
    struct clr_live_server *server;
    int status;

    if (!spool.control)
        return clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN,
                                "cannot write in %s: %s; set TMPDIR to a folder with room", folder,
                                g_strerror(errno));
    spool.control->options = (struct clr_spool_options){.tuned = true,
                                                        .windowed = true,
                                                        .exact = true,
                                                        .force_source = options->force_source,
                                                        .keep_loader = options->keep_loader};
    server = clr_live_server_start(folder, clr_answer_process, answers, err);
    status = server ? run_program(options, &spool, err) : -1;
    clr_live_server_stop(server);
    answers->findings.saw_calls = spool.control->layer_started;
    munmap(spool.control, sizeof *spool.control);
    return status;
}

struct clr_apply_result *clr_apply_winners(const struct clr_apply_options *options,
                                           struct clr_error *err)
{
    struct clr_answers answers = {0};
    struct clr_apply_result *result = NULL;
    struct clr_scratch scratch = {0};
    int status = -1;

    clr_findings_init(&answers.findings);
    if (clr_winners_read(&answers.winners, options->tuned, err) == 0 &&
        clr_scratch_open(&scratch, NULL, err) == 0)
        status = serve_program(options, &answers, scratch.path, err);
    if (status >= 0)
        result = clr_findings_report(
            &answers.findings, status,
            (struct clr_notes){.take = options->note, .context = options->context});
    clr_scratch_close(&scratch);
    clr_findings_clear(&answers.findings);
    clr_winners_clear(&answers.winners);
    return result;
}
