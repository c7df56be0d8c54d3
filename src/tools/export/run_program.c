#include "tools/export/run_program.h"

#include "base/clock.h"
#include "replay/session/process.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COMPILER_SECONDS = 600, MAX_PRINTED = 4096, LACKS_FEATURE = 77, NO_SUCH_COMMAND = 127 };

/* How a process has ended, and the two ends of what it has printed. */
struct ending {
    int status;
    bool is_hung;
    char *printed;
    GBytes **log; /* If it is given, it gets all that was printed. */
};

static char *read_ends(int log)
{
    off_t size = lseek(log, 0, SEEK_END);
    char start[MAX_PRINTED + 1] = "";
    char end[MAX_PRINTED + 1] = "";

    if (pread(log, start, MAX_PRINTED, 0) < 0 ||
        pread(log, end, MAX_PRINTED, MAX(size - MAX_PRINTED, MAX_PRINTED)) < 0)
        return g_strdup("");
    return g_strchomp(
        g_strconcat(start, size > (off_t)2 * MAX_PRINTED ? "\n[...]\n" : "", end, NULL));
}

/* A command that names a driver runs in the sandbox. */
static int run_for(struct clr_workspace *workspace, struct clr_worker_command command,
                   double seconds, struct ending *ending, struct clr_error *err)
{
    struct clr_worker_host *host = clr_session_host(workspace->session);
    int log = memfd_create("clreplay-log", MFD_CLOEXEC);

    if (log < 0)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot make a log: %s", g_strerror(errno));
    host->timeout = clr_session_timeout(workspace->session) > 0 ? seconds : 0;
    ending->status = command.library ? clr_run_in_sandbox(host, command, log, &ending->is_hung, err)
                                     : clr_run_process(host, (char **)command.program, log,
                                                       &ending->is_hung, err);
    host->timeout = clr_session_timeout(workspace->session);
    ending->printed = read_ends(log);
    if (ending->log) {
        g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(log, false, NULL);

        *ending->log = file ? g_mapped_file_get_bytes(file) : NULL;
    }
    close(log);
    return ending->status < 0 ? -1 : 0;
}

/* Compiles as the Makefile does, but into another folder. */
static int compile(struct clr_workspace *workspace, const char *folder, const char *source,
                   const char *program, char **why_not, struct clr_error *err)
{
    static char script[] = "cd \"$1\" && exec ${CC:-cc} -std=c11 -D_GNU_SOURCE $CPPFLAGS \"$3\" "
                           "-o \"$2\" $LDFLAGS -lOpenCL -pthread";
    struct ending ending = {0};
    char *words[] = {"/bin/sh",       "-c",           script, "sh", (char *)folder,
                     (char *)program, (char *)source, NULL};
    int status = run_for(workspace, (struct clr_worker_command){.program = words}, COMPILER_SECONDS,
                         &ending, err);

    if (status == 0 && ending.status == NO_SUCH_COMMAND)
        *why_not = g_strdup("there is no C compiler; install one, or name it in CC");
    else if (status == 0 && ending.status)
        *why_not = g_strdup_printf(
            "it does not compile here, where it needs OpenCL's headers and library: %s",
            ending.printed);
    g_free(ending.printed);
    return status;
}

static enum clr_verdict_status status_of(const struct ending *ending)
{
    if (ending->is_hung)
        return CLR_VERDICT_HUNG;
    if (ending->status == CLR_OK)
        return CLR_VERDICT_SAME;
    if (ending->status == CLR_FAILED)
        return CLR_VERDICT_DIFFERS;
    if (ending->status == LACKS_FEATURE)
        return CLR_VERDICT_UNSUPPORTED;
    return ending->status == CLR_CANNOT_RUN ? CLR_VERDICT_INCONCLUSIVE : CLR_VERDICT_CRASHED;
}

/* The program has one exit status for a wrong value and for any call that fails. */
static void settle_verdict(struct clr_exported_run *run, enum clr_verdict_status status)
{
    enum clr_verdict_status replayed = run->verdict.status;

    if (replayed == status ||
        (status == CLR_VERDICT_DIFFERS &&
         (replayed == CLR_VERDICT_BUILD_FAILED || replayed == CLR_VERDICT_UNSUPPORTED)))
        return;
    run->other_verdict = clr_verdict_name(replayed);
    clr_verdict_clear(&run->verdict);
    clr_verdict_init(&run->verdict, "");
    run->verdict.status = status;
}

static char *program_path(const struct clr_workspace *workspace)
{
    g_autofree char *relative = g_build_filename(workspace->scratch.path, "main", NULL);

    return g_canonicalize_filename(relative, NULL);
}

static int run_on_device(struct clr_workspace *workspace, const char *folder, double seconds,
                         struct ending *ending, struct clr_error *err)
{
    const struct clr_found_device *device = workspace->device;
    g_autofree char *program = program_path(workspace);
    /* The driver is the only one that the program sees. Only the first counts platforms from 0. */
    g_autofree char *platform =
        g_strdup_printf("%zu", device->driver ? 0 : device->facts.platform_index);
    g_autofree char *index = g_strdup_printf("%zu", device->facts.index);
    struct clr_worker_command command = {.library = device->library,
                                         .program = (char *[]){program, platform, index, NULL},
                                         .folder = folder};

    return run_for(workspace, command, clr_session_timeout(workspace->session) + seconds, ending,
                   err);
}

/* The timeout is for one command, and nothing watches those of the program. Unless the replay
 * hangs, it therefore gets a few times as long as that took, and time for builds that no cache has.
 */
static double time_for(bool replay_hangs, double replay_seconds)
{
    return replay_hangs ? replay_seconds / 2 : COMPILER_SECONDS + 4 * replay_seconds;
}

static int run_program(struct clr_workspace *workspace, struct clr_comparison *comparison,
                       const char *trace, const char *folder, struct clr_exported_run *run,
                       struct clr_error *err)
{
    gint64 start = g_get_monotonic_time();
    struct ending ending = {0};
    double seconds;

    if (clr_compare_trace(comparison, trace, &run->verdict, err) < 0)
        return -1;
    seconds = clr_seconds_since(start);
    seconds = time_for(run->verdict.status == CLR_VERDICT_HUNG, seconds);
    if (run_on_device(workspace, folder, seconds, &ending, err) < 0) {
        g_free(ending.printed);
        return -1;
    }
    run->device = comparison->devices[CLR_CANDIDATE];
    run->exit_status = ending.status;
    run->printed = ending.printed;
    /* It prints its device's name before anything can go wrong on that. */
    if (strstr(ending.printed, workspace->device->facts.name))
        settle_verdict(run, status_of(&ending));
    else
        run->why_not = g_strdup_printf("it does not find the device: %s", ending.printed);
    return 0;
}

int clr_run_exported(struct clr_workspace *workspace, struct clr_comparison *comparison,
                     const char *trace, const char *folder, struct clr_exported_run *run,
                     struct clr_error *err)
{
    g_autofree char *program = program_path(workspace);

    if (!workspace->device) {
        run->why_not = g_strdup("there is no OpenCL device");
        return 0;
    }
    if (compile(workspace, folder, "main.c", program, &run->why_not, err) < 0)
        return -1;
    return run->why_not ? 0 : run_program(workspace, comparison, trace, folder, run, err);
}

void clr_exported_run_clear(struct clr_exported_run *run)
{
    g_free(run->why_not);
    g_free(run->printed);
    clr_verdict_clear(&run->verdict);
    *run = (struct clr_exported_run){0};
}

/* A replay comes first, since only that can tell a hang from a long run. */
int clr_run_reference(struct clr_workspace *workspace, const char *trace, const char *folder,
                      const char *source, GBytes **log, char **why_not, struct clr_error *err)
{
    struct clr_message request = {
        .kind = CLR_MESSAGE_RUN,
        .run = {.sets = clr_session_patches(workspace->session), .quiet = true}};
    g_autofree char *program = program_path(workspace);
    struct ending ending = {.log = log};
    gint64 start = g_get_monotonic_time();
    struct clr_outcome replay;
    double seconds;
    int status;

    if (clr_session_load(workspace->session, trace, err) < 0 ||
        clr_session_ask(workspace->session, &request, (struct clr_listener){0}, &replay, err) < 0)
        return -1;
    clr_session_renew(workspace->session);
    seconds = clr_seconds_since(start);
    if (compile(workspace, folder, source, program, why_not, err) < 0)
        return -1;
    if (*why_not)
        return 0;
    status = run_on_device(workspace, folder, time_for(replay.hung, seconds), &ending, err);
    g_free(ending.printed);
    if (status == 0 && status_of(&ending) != CLR_VERDICT_SAME &&
        status_of(&ending) != CLR_VERDICT_INCONCLUSIVE)
        *why_not = g_strdup_printf("the program has the verdict \"%s\" there",
                                   clr_verdict_name(status_of(&ending)));
    return status;
}
