#include "tools/sweep/sweep.h"

#include "tools/sweep/points_file.h"
#include "tools/sweep/rerun.h"
#include "tools/sweep/runner.h"
#include "tools/sweep/sweep_files.h"

static int read_points_file(struct clr_points_file *file, const struct clr_sweep *sweep,
                            struct clr_error *err)
{
    struct clr_reader *reader =
        sweep->program.count ? NULL : clr_reader_open(sweep->job.trace, err);
    struct clr_catalog catalog = {0};
    int status = reader ? clr_catalog_read(&catalog, reader, err) : sweep->program.count ? 0 : -1;

    if (status == 0)
        status = clr_points_file_read(file, sweep->points_file, reader ? &catalog : NULL, err);
    if (status == 0 && file->others->len)
        clr_note(
            sweep->options.notes,
            g_string_prepend(file->others, "--points leaves out the columns that are no targets: ")
                ->str);
    clr_catalog_clear(&catalog);
    clr_reader_close(reader);
    return status;
}

static int plan(struct clr_dispatch *dispatch, struct clr_points_file *file, struct clr_error *err)
{
    const struct clr_sweep *sweep = dispatch->sweep;
    struct clr_reader *reader =
        sweep->program.count ? NULL : clr_reader_open(sweep->job.trace, err);

    clr_reader_close(reader);
    if (!sweep->program.count && !reader)
        return -1;
    if (sweep->points_file && read_points_file(file, sweep, err) < 0)
        return -1;
    dispatch->job = sweep->job;
    dispatch->job.kind = CLR_JOB_SWEEP;
    if (sweep->points_file) {
        dispatch->job.columns = clr_texts_of_array(file->columns);
        dispatch->job.cells = clr_texts_of_array(file->cells);
    }
    if (clr_space_make(&dispatch->space, &dispatch->job, err) < 0 ||
        clr_check_files_of_sweep(sweep, &dispatch->space, err) < 0)
        return -1;
    dispatch->search = clr_search_new(sweep, &dispatch->space);
    return 0;
}

static void clear(struct clr_dispatch *dispatch, struct clr_points_file *file)
{
    clr_result_writer_close(dispatch->writer);
    clr_search_free(dispatch->search);
    clr_space_clear(&dispatch->space);
    clr_points_file_clear(file);
    g_mutex_clear(&dispatch->lock);
}

int clr_sweep_check(const struct clr_sweep *sweep, uint64_t *points, struct clr_error *err)
{
    struct clr_dispatch dispatch = {sweep};
    struct clr_points_file file = {0};
    int status;

    g_mutex_init(&dispatch.lock);
    status = plan(&dispatch, &file, err);
    *points = status == 0 ? clr_search_count(dispatch.search) : 0;
    clear(&dispatch, &file);
    return status;
}

/* The devices are chosen first: the result file names them, and may be resumed only on the same. */
static int run_points(struct clr_dispatch *dispatch, struct clr_error *err)
{
    bool reruns = dispatch->sweep->program.count;
    struct clr_runners *runners = reruns ? NULL : clr_runners_new(dispatch, err);
    int status;

    if (!reruns && !runners)
        return -1;
    status = clr_dispatch_open(dispatch,
                               runners ? clr_runners_devices(runners) : (struct clr_texts){0}, err);
    if (status == 0 && dispatch->totals.done < dispatch->totals.points)
        status = reruns ? clr_rerun(dispatch, err) : clr_runners_run(runners, err);
    clr_runners_free(runners);
    return status;
}

int clr_sweep(const struct clr_sweep *sweep, struct clr_sweep_result *totals, struct clr_error *err)
{
    struct clr_dispatch dispatch = {sweep};
    struct clr_points_file file = {0};
    int status = -1;

    g_mutex_init(&dispatch.lock);
    if (plan(&dispatch, &file, err) == 0 && clr_outfile_try(sweep->path, err) == 0 &&
        run_points(&dispatch, err) == 0)
        status = clr_result_writer_finish(dispatch.writer, err);
    *totals = dispatch.totals;
    clear(&dispatch, &file);
    return status;
}
