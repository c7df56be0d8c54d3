#include "tools/sweep/rerun.h"

#include "base/install.h"
#include "base/scratch.h"
#include "patch/target.h"
#include "record/collect/collector.h"
#include "replay/session/process.h"
#include "tools/sweep/label.h"
#include "tools/sweep/recorded_row.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct rerun {
    struct clr_dispatch *dispatch;
    struct clr_session *supervisor;
    char *folder, *trace, *log;
    bool has_worked; /* until then, a fault that is no point's own ends the sweep */
    char clreplay[PATH_MAX];
};

static char **command_for(const struct rerun *rerun, uint64_t point)
{
    const struct clr_dispatch *dispatch = rerun->dispatch;
    const struct clr_space *space = &dispatch->sweep->space;
    GPtrArray *words = g_ptr_array_new_null_terminated(0, NULL, true);
    char room[CLR_VALUE_TEXT];

    g_ptr_array_add(words, g_strdup(rerun->clreplay));
    g_ptr_array_add(words, g_strdup("record"));
    /* Nobody gets this trace, and clearing its padding would cost each point a build. */
    g_ptr_array_add(words, g_strdup("--keep-padding"));
    g_ptr_array_add(words, g_strconcat("--output=", rerun->trace, NULL));
    for (size_t i = 0; i < clr_texts_of(dispatch->sweep->settings.replay.patches).count; i++)
        g_ptr_array_add(words,
                        g_strconcat("--set=", dispatch->sweep->settings.replay.patches[i], NULL));
    for (size_t i = 0; i < space->count; i++) {
        g_autofree char *assignment =
            clr_join_assignment(space->dimensions[i].axis.target,
                                clr_space_value(space, i, clr_space_cell(space, point), room));

        g_ptr_array_add(words, g_strconcat("--set=", assignment, NULL));
    }
    g_ptr_array_add(words, g_strdup("--"));
    for (size_t i = 0; dispatch->sweep->settings.options.program[i]; i++)
        g_ptr_array_add(words, g_strdup(dispatch->sweep->settings.options.program[i]));
    return (char **)g_ptr_array_free(words, false);
}

/* The first message of `record` that has these words, or else the program's own last line. */
static char *find_in_log(const struct rerun *rerun, const char *words)
{
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(rerun->log, &text, NULL, NULL) ? text : "", "\n", 0);
    const char *found = "";

    for (char **line = lines; *line; line++) {
        bool is_ours = g_str_has_prefix(*line, "clreplay: ");

        if (words && is_ours && g_regex_match_simple(words, *line, G_REGEX_RAW, 0))
            return g_strdup(*line + strlen("clreplay: "));
        found = !words && !is_ours && **line ? *line : found;
    }
    return g_strndup(found, 200);
}

static int fail_point(struct rerun *rerun, uint32_t point, int code, bool hung,
                      struct clr_error *err)
{
    g_autofree char *ours = find_in_log(rerun, ": (--set |cannot run|nothing was recorded)");
    g_autofree char *last = find_in_log(rerun, NULL);
    g_autofree char *status = NULL;

    if (hung)
        status = g_strdup_printf("hung (the program took over %g s; see --timeout)",
                                 rerun->dispatch->sweep->session.timeout);
    else if (*ours && !rerun->has_worked)
        return clr_fail(err, code == CLR_CANNOT_RUN ? code : CLR_BAD_INPUT, "%s", ours);
    else if (*ours)
        status = g_strconcat("failed: ", ours, NULL);
    else if (code > CLR_SIGNALLED)
        status = g_strdup_printf("crashed (%s)", g_strsignal(code - CLR_SIGNALLED));
    else
        status = g_strdup_printf("failed: the program exited with %d%s%s", code, *last ? ": " : "",
                                 last);
    return clr_dispatch_fail_point(rerun->dispatch, NULL, point, status, err);
}

static int name_device(const struct rerun *rerun, struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(rerun->trace, err);
    const struct clr_header *header = reader ? clr_reader_header(reader) : NULL;
    g_autofree char *title =
        header ? clr_device_title(header->device, header->platform, header->driver) : NULL;

    clr_reader_close(reader);
    return title ? clr_result_writer_name_device(rerun->dispatch->writer, title, err) : -1;
}

static int measure(struct rerun *rerun, uint32_t point, struct clr_error *err)
{
    struct clr_dispatch *dispatch = rerun->dispatch;
    g_autofree char *second = clr_path_with_infix(rerun->trace, "1");
    struct clr_rows rows = clr_rows_new(dispatch->sweep->measures->len);
    g_autofree char *status = NULL;

    if (g_file_test(second, G_FILE_TEST_EXISTS))
        clr_session_note(rerun->supervisor,
                         "several processes use OpenCL; the measures are of the first");
    if (clr_add_recorded_row(&rows, &dispatch->sweep->settings, point, rerun->trace, err) == 0) {
        int delivered =
            name_device(rerun, err) < 0
                ? -1
                : clr_dispatch_deliver(
                      dispatch, (struct clr_finished_rows){.points = &point, .rows = &rows}, err);

        rerun->has_worked = true;
        clr_rows_clear(&rows);
        return delivered;
    }
    clr_rows_clear(&rows);
    status = g_strconcat("failed: ", err->message, NULL);
    return rerun->has_worked ? clr_dispatch_fail_point(dispatch, NULL, point, status, err) : -1;
}

static int run_point(struct rerun *rerun, uint32_t point, struct clr_error *err)
{
    g_auto(GStrv) command = command_for(rerun, point);
    int log = open(rerun->log, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool hung = false;
    int status;

    if (log < 0)
        return clr_fail(err, CLR_BAD_INPUT, "cannot write %s: %s", rerun->log, g_strerror(errno));
    status = clr_run_process(clr_session_host(rerun->supervisor), command, log, &hung, err);
    close(log);
    if (status >= 0)
        status = status || hung ? fail_point(rerun, point, status, hung, err)
                                : measure(rerun, point, err);
    clr_remove_folder(rerun->folder);
    mkdir(rerun->folder, S_IRWXU);
    return status;
}

int clr_rerun(struct clr_dispatch *dispatch, struct clr_error *err)
{
    struct clr_scratch scratch = {0};
    char *folder = clr_scratch_open(&scratch, NULL, err) < 0 ? NULL : scratch.path;
    g_autofree char *trace = g_build_filename(folder ? folder : "", "point.cltrace", NULL);
    g_autofree char *log = g_build_filename(folder ? folder : "", "log", NULL);
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint32_t));
    struct rerun rerun = {dispatch, NULL, folder, trace, log, false};
    int status = folder ? clr_installed_file("../../bin/clreplay", rerun.clreplay, err) : -1;

    if (status == 0)
        status = clr_dispatch_open(dispatch, (struct clr_texts){0}, err);
    rerun.has_worked = dispatch->totals->done > dispatch->totals->failed;
    rerun.supervisor = clr_session_new(&dispatch->sweep->session);
    do {
        clr_dispatch_take(dispatch, points);
        for (guint i = 0; i < points->len && status == 0; i++)
            status = run_point(&rerun, g_array_index(points, uint32_t, i), err);
    } while (status == 0 && points->len);
    clr_session_free(rerun.supervisor);
    clr_scratch_close(&scratch);
    return status;
}
