#include "cli/standard_output.h"

#include "base/scratch.h"
#include "patch/file_kinds.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

static struct clr_scratch scratch;
static char *diverted;
static FILE *stream;

bool names_standard_output(const char *path)
{
    return g_strv_contains(
        (const char *[]){"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", NULL}, path);
}

const char *divert_standard_output(struct clr_error *err)
{
    if (clr_scratch_open(&scratch, NULL, err) < 0)
        return NULL;
    stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    if (!stream || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        clr_error_set(err, CLR_BAD_INPUT, "cannot write to standard output: %s", g_strerror(errno));
        return NULL;
    }
    diverted = g_build_filename(scratch.path, "stdout", NULL);
    return diverted;
}

bool is_diverted_output(const char *path)
{
    return g_strcmp0(path, diverted) == 0;
}

char *naming_standard_output(const char *text)
{
    GString *named = g_string_new(text);

    if (diverted)
        g_string_replace(named, diverted, "standard output", 0);
    return g_string_free(named, false);
}

static bool copy_out(FILE *file)
{
    char chunk[64 << 10];

    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file));)
        if (fwrite(chunk, 1, size, stream) != size)
            return false;
    return !ferror(file) && fflush(stream) == 0;
}

static bool holds_trace(void)
{
    g_autoptr(GDir) listing = g_dir_open(scratch.path, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(scratch.path, name, NULL);

        if (clr_format_of_file(path).kinds == CLR_FILE_TRACE)
            return true;
    }
    return false;
}

int send_diverted_output(struct clr_error *err)
{
    FILE *file = diverted ? fopen(diverted, "re") : NULL;
    bool is_sent = !file || copy_out(file);
    const char *cause =
        is_sent ? "it takes one trace, and several processes made one" : g_strerror(errno);

    if (file)
        fclose(file);
    if (file && is_sent)
        unlink(diverted);
    /* A recording may have taken long, and cannot always be made again. */
    if (scratch.path && holds_trace()) {
        clr_janitor_dismiss(&scratch.janitor);
        return clr_fail(err, CLR_BAD_INPUT,
                        "cannot write to standard output: %s; what is left is kept in %s", cause,
                        scratch.path);
    }
    clr_scratch_close(&scratch);
    return is_sent ? 0 : clr_fail(err, CLR_BAD_INPUT, "cannot write to standard output: %s", cause);
}
