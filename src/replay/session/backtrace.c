#include "replay/session/backtrace.h"

#include "base/install.h"
#include "replay/session/process.h"

#include <sys/mman.h>
#include <unistd.h>

/* A driver that is built for debugging may have gigabytes of symbols. */
enum { PATIENT_SECONDS = 60, MAX_TEXT = 16 << 20 };

char *clr_read_backtrace(const struct clr_worker_host *host, const char *library, int page)
{
    struct clr_worker_host own = *host;
    char program[PATH_MAX];
    char worker[PATH_MAX];
    struct clr_worker_command command = {
        .library = library, .program = (char *[]){program, worker, NULL}, .input = &page};
    int output = memfd_create("clreplay-backtrace", MFD_CLOEXEC);
    g_autoptr(GMappedFile) text = NULL;
    struct clr_error ignored;
    bool hung;

    if (output < 0)
        return NULL;
    own.timeout = PATIENT_SECONDS;
    /* The limit is meant for the replay, and may be a small one. */
    own.sandbox.options.memory_limit = 0;
    if (clr_installed_file("clreplay-backtrace", program, &ignored) == 0 &&
        clr_installed_file("clreplay-worker", worker, &ignored) == 0 &&
        clr_run_in_sandbox(&own, command, output, &hung, &ignored) == 0)
        text = g_mapped_file_new_from_fd(output, false, NULL);
    close(output);
    if (!text || !g_mapped_file_get_length(text) || g_mapped_file_get_length(text) > MAX_TEXT)
        return NULL;
    return g_strndup(g_mapped_file_get_contents(text), g_mapped_file_get_length(text));
}
