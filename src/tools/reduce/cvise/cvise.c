#include "tools/reduce/cvise/cvise.h"

#include "base/activity.h"
#include "base/outfile.h"
#include "replay/session/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PERIOD_MS = 50 };

/* With "None", the pass of lines does not call the native topformflat. */
#define LINES_PASS "{\"pass\": \"lines\", \"arg\": \"None\"}"
#define PASS(name, argument) ", {\"pass\": \"" name "\", \"arg\": \"" argument "\"}"
#define PASS_GROUP(passes) "{\"first\": [" passes "], \"main\": [], \"last\": []}"

static const char *const pass_groups[] = {
    [CLR_CVISE_LINES] = PASS_GROUP(LINES_PASS),
    [CLR_CVISE_TEXT] = PASS_GROUP(LINES_PASS PASS("ternary", "b") PASS("ternary", "c") PASS(
        "balanced", "parens-to-zero") PASS("balanced", "parens-only")),
};

static const char client[] = "#!/bin/sh\n"
                             "cat source >\"$TMPDIR/variant\" && echo >\"$TMPDIR/ask\" &&\n"
                             "  read -r status <\"$TMPDIR/answer\" && exit \"$status\"\n";

struct run {
    const struct clr_cvise_job *job;
    struct clr_worker_host *host;
    char *folder;
    int directory, ask, answer, log;
    struct clr_process process;
    unsigned tests;
};

char *clr_find_cvise(void)
{
    return g_find_program_in_path("cvise");
}

static int write_file(const struct run *run, const char *name, const char *text,
                      struct clr_error *err)
{
    g_autofree char *path = g_build_filename(run->folder, name, NULL);

    return clr_write_file(path, text, strlen(text), err);
}

/* This process holds both ends, so that the pipe outlasts each client. */
static int open_pipe(const struct run *run, const char *name)
{
    if (mkfifoat(run->directory, name, S_IRUSR | S_IWUSR) < 0)
        return -1;
    return openat(run->directory, name, O_RDWR | O_CLOEXEC);
}

static int fail_to_prepare(const struct run *run, struct clr_error *err)
{
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN, "cannot prepare %s for C-Vise: %s",
                            run->folder, g_strerror(errno));
}

static int prepare(struct run *run, struct clr_error *err)
{
    if (mkdir(run->folder, S_IRWXU) < 0 ||
        (run->directory = open(run->folder, O_DIRECTORY | O_CLOEXEC)) < 0 ||
        (run->ask = open_pipe(run, "ask")) < 0 || (run->answer = open_pipe(run, "answer")) < 0 ||
        (run->log = openat(run->directory, "log", O_CREAT | O_WRONLY | O_CLOEXEC, S_IRWXU)) < 0)
        return fail_to_prepare(run, err);
    if (write_file(run, "source", run->job->text, err) < 0 ||
        write_file(run, "passes", pass_groups[run->job->passes], err) < 0 ||
        write_file(run, "test", client, err) < 0)
        return -1;
    return fchmodat(run->directory, "test", S_IRWXU, 0) < 0 ? fail_to_prepare(run, err) : 0;
}

/* C-Vise gives its test's path to a shell without quotes, and binds a socket in TMPDIR. So it gets
 * a name for the folder that is plain and short. Tests have their limits here, and none there. */
static int start(struct run *run, struct clr_error *err)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/fd/%d", getpid(), run->directory);
    g_autofree char *test = g_build_filename(folder, "test", NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", folder, true);
    const int descriptors[] = {-1, run->log, run->log};
    char *command[] = {(char *)run->job->program,
                       "--n=1",
                       "--timeout=1000000",
                       "--tidy",
                       "--skip-key-off",
                       "--skip-interestingness-test-check",
                       "--pass-group-file=passes",
                       test,
                       "source",
                       NULL};

    environment = g_environ_setenv(environment, "PYTHONUTF8", "1", true);
    if (clr_process_start(&run->process,
                          &(struct clr_process_options){.command = command,
                                                        .environment = environment,
                                                        .folder = run->folder,
                                                        .descriptors = descriptors,
                                                        .count = CLR_COUNT(descriptors),
                                                        .is_detached = true,
                                                        .orphan_signal = SIGKILL}) == 0)
        return 0;
    return clr_fail(err, CLR_CANNOT_RUN, "cannot start %s: %s", command[0], g_strerror(errno));
}

/* Returns whether to go on. */
static bool answer_test(struct run *run)
{
    g_autofree char *path = g_build_filename(run->folder, "variant", NULL);
    g_autofree char *variant = NULL;
    enum clr_cvise_answer answer = CLR_VARIANT_FAILS;
    char newline;

    run->tests++;
    if (read(run->ask, &newline, 1) == 1 && g_file_get_contents(path, &variant, NULL, NULL))
        answer = run->job->test(run->job->context, variant);
    return answer != CLR_NO_MORE_VARIANTS &&
           write(run->answer, answer == CLR_VARIANT_HOLDS ? "0\n" : "1\n", 2) == 2;
}

/* C-Vise ends with status 0 after some errors, but it then has tested nothing. */
static int check_ending(const struct run *run, struct clr_error *err)
{
    g_autofree char *path = g_build_filename(run->folder, "log", NULL);
    g_autofree char *log = NULL;
    const char *last_line = "";

    if (!run->process.status && run->tests)
        return 0;
    if (g_file_get_contents(path, &log, NULL, NULL))
        last_line = strrchr(g_strstrip(log), '\n') ? strrchr(log, '\n') + 1 : log;
    return clr_fail(err, CLR_CANNOT_RUN, "%s has failed with exit status %d: %s", run->job->program,
                    run->process.status, last_line);
}

static int serve(struct run *run, struct clr_error *err)
{
    while (!clr_check_for_stop(run->host)) {
        struct pollfd waits[] = {{.fd = run->ask, .events = POLLIN},
                                 {.fd = run->process.pidfd, .events = POLLIN}};

        clr_activity_tell("waiting for C-Vise");
        if (poll(waits, CLR_COUNT(waits), PERIOD_MS) > 0 && waits[0].revents && !answer_test(run))
            return 0;
        if (clr_process_wait(&run->process, 0))
            return check_ending(run, err);
    }
    return clr_fail_by_signal(run->host, err);
}

static void finish(struct run *run)
{
    const int descriptors[] = {run->directory, run->ask, run->answer, run->log};

    /* The others of its group may outlive it. */
    clr_process_signal(&run->process, SIGKILL);
    clr_process_close(&run->process);
    for (size_t i = 0; i < CLR_COUNT(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    clr_remove_folder(run->folder);
    g_free(run->folder);
}

int clr_cvise_run(struct clr_workspace *workspace, const struct clr_cvise_job *job,
                  struct clr_error *err)
{
    struct run run = {.job = job,
                      .host = clr_session_host(workspace->session),
                      .folder = clr_workspace_path(workspace),
                      .directory = -1,
                      .ask = -1,
                      .answer = -1,
                      .log = -1};
    int status = prepare(&run, err) < 0 || start(&run, err) < 0 ? -1 : serve(&run, err);

    finish(&run);
    return status;
}
