#include "tools/sweep/rerun.h"

#include "base/scratch.h"
#include "patch/target.h"
#include "replay/session/worker.h"
#include "tools/record/record.h"
#include "tools/sweep/label.h"
#include "tools/sweep/recorded_row.h"

#include <sys/stat.h>

enum { MAX_QUOTED = 200 };

struct rerun {
    struct clr_dispatch *dispatch;
    struct clr_session *session; /* It has no worker, and is there for signals and notes. */
    const char *folder;
    struct clr_rows rows;
    bool has_worked; /* Until some point has, a failure that is not the program's ends the sweep. */
};

static char **patches_of(const struct clr_sweep *sweep, uint64_t point)
{
    g_autofree const char **values = clr_space_values(&sweep->space, point);
    GPtrArray *patches = g_ptr_array_new_null_terminated(1, NULL, true);

    for (const char *const *patch = sweep->settings.replay.patches; patch && *patch; patch++)
        g_ptr_array_add(patches, g_strdup(*patch));
    for (size_t i = 0; i < sweep->space.count; i++)
        g_ptr_array_add(patches,
                        clr_join_assignment(sweep->space.dimensions[i].axis.target, values[i]));
    return (char **)g_ptr_array_free(patches, false);
}

/* Returns the status of a point whose program has failed, or NULL. */
static char *describe_ending(const struct clr_record_options *options,
                             const struct clr_record_result *result)
{
    g_autofree char *log = NULL;
    const char *last = "";

    if (result->hung)
        return g_strdup_printf("hung (the program took over %g s; see --timeout)",
                               options->timeout);
    if (result->error || !result->program_status)
        return NULL;
    if (result->program_status > CLR_SIGNALLED)
        return g_strdup_printf("crashed (%s)", g_strsignal(result->program_status - CLR_SIGNALLED));
    if (g_file_get_contents(options->log, &log, NULL, NULL))
        last = strrchr(g_strchomp(log), '\n') ? strrchr(log, '\n') + 1 : log;
    return g_strdup_printf("failed: the program exited with %d%s%.*s", result->program_status,
                           *last ? ": " : "", MAX_QUOTED, last);
}

static int measure(struct rerun *rerun, uint32_t point, const struct clr_record_result *result,
                   char **device, struct clr_error *err)
{
    struct clr_reader *reader;
    const struct clr_header *header;
    int status;

    if (result->error) {
        clr_error_set(err, result->code == CLR_CANNOT_RUN ? CLR_CANNOT_RUN : CLR_BAD_INPUT, "%s",
                      result->error);
        return clr_because(err, result->cause);
    }
    if (result->traces[1])
        clr_session_note(rerun->session,
                         "several processes use OpenCL; the measures are of the first");
    reader = clr_reader_open(result->traces[0], err);
    if (!reader)
        return -1;
    header = clr_reader_header(reader);
    *device = clr_device_title(header->device, header->platform, header->driver);
    clr_rows_resize(&rerun->rows, 0);
    status =
        clr_add_recorded_row(&rerun->rows, &rerun->dispatch->sweep->settings, point, reader, err);
    clr_reader_close(reader);
    return status;
}

/* `result` is NULL if the program did not start, and the error then says why. */
static int deliver(struct rerun *rerun, uint32_t point, const struct clr_record_options *options,
                   const struct clr_record_result *result, struct clr_error *err)
{
    g_autofree char *failure = result ? describe_ending(options, result) : NULL;
    g_autofree char *device = NULL;

    if (!failure && (!result || measure(rerun, point, result, &device, err) < 0)) {
        if (!rerun->has_worked)
            return -1;
        failure = g_strconcat("failed: ", err->message, NULL);
    }
    if (failure)
        return clr_dispatch_fail_point(rerun->dispatch, NULL, point, failure, err);
    rerun->has_worked = true;
    if (clr_result_writer_name_device(rerun->dispatch->writer, device, err) < 0)
        return -1;
    return clr_dispatch_deliver(
        rerun->dispatch, (struct clr_finished_rows){.points = &point, .rows = &rerun->rows}, err);
}

static int interrupt(void *host)
{
    return clr_check_for_stop(host) ? SIGTERM : 0;
}

static int run_point(struct rerun *rerun, uint32_t point, struct clr_error *err)
{
    const struct clr_sweep *sweep = rerun->dispatch->sweep;
    struct clr_worker_host *host = clr_session_host(rerun->session);
    g_auto(GStrv) patches = patches_of(sweep, point);
    g_autofree char *trace = g_build_filename(rerun->folder, "point.cltrace", NULL);
    g_autofree char *log = g_build_filename(rerun->folder, "log", NULL);
    const struct clr_record_options options = {
        .program = sweep->settings.options.program,
        .output = trace,
        .patches = (void *)patches,
        /* Nobody gets this trace, and clearing its padding would cost each point a build. */
        .keep_padding = true,
        .log = log,
        .timeout = sweep->session.timeout,
        .interrupt = interrupt,
        .context = host,
    };
    struct clr_record_result *result = clr_record_program(&options, err);
    int status = clr_check_for_stop(host) ? clr_fail_by_signal(host, err)
                                          : deliver(rerun, point, &options, result, err);

    clr_record_result_free(result);
    clr_remove_folder(rerun->folder);
    mkdir(rerun->folder, S_IRWXU);
    return status;
}

int clr_rerun(struct clr_dispatch *dispatch, struct clr_error *err)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint32_t));
    struct clr_scratch scratch = {0};
    struct rerun rerun;
    int status = 0;

    if (clr_dispatch_open(dispatch, (struct clr_texts){0}, err) < 0 ||
        clr_scratch_open(&scratch, NULL, err) < 0)
        return -1;
    rerun = (struct rerun){
        .dispatch = dispatch,
        .session = clr_session_new(&dispatch->sweep->session),
        .folder = scratch.path,
        .rows = clr_rows_new(dispatch->sweep->measures->len),
        .has_worked = dispatch->totals->done > dispatch->totals->failed,
    };
    do {
        clr_dispatch_take(dispatch, points);
        for (guint i = 0; i < points->len && status == 0; i++)
            status = run_point(&rerun, g_array_index(points, uint32_t, i), err);
    } while (status == 0 && points->len);
    clr_rows_clear(&rerun.rows);
    clr_session_free(rerun.session);
    clr_scratch_close(&scratch);
    return status;
}
