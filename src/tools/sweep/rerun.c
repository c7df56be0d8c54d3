#include "tools/sweep/rerun.h"

#include "tools/sweep/live_run.h"
#include "tools/sweep/recorded_row.h"

struct rerun {
    struct clr_dispatch *dispatch;
    struct clr_live *live;
    struct clr_rows rows;
    bool has_worked; /* Until some point has, a failure that is not the program's ends the sweep. */
};

static int measure(struct rerun *rerun, const struct clr_live_run *run, struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(run->trace, err);
    int status = -1;

    if (run->has_more_traces)
        clr_live_note(rerun->live, "several processes use OpenCL; the measures are of the first");
    clr_rows_resize(&rerun->rows, 0);
    if (reader)
        status = clr_add_recorded_row(&rerun->rows, &rerun->dispatch->sweep->settings,
                                      &rerun->dispatch->sweep->space, run->point, reader, err);
    clr_reader_close(reader);
    return status;
}

static int deliver(struct rerun *rerun, struct clr_live_run *run, struct clr_error *err)
{
    uint32_t point = (uint32_t)run->point;

    if (run->ending == CLR_LIVE_RECORDED && measure(rerun, run, &run->error) < 0) {
        run->ending = CLR_LIVE_UNUSABLE;
        run->status = g_strconcat("failed: ", run->error.message, NULL);
    }
    if (run->ending == CLR_LIVE_UNUSABLE && !rerun->has_worked) {
        *err = run->error;
        return -1;
    }
    if (run->status)
        return clr_dispatch_fail_point(rerun->dispatch, NULL, point, run->status, err);
    rerun->has_worked = true;
    if (clr_result_writer_name_device(rerun->dispatch->writer, run->device_title, err) < 0)
        return -1;
    return clr_dispatch_deliver(
        rerun->dispatch, (struct clr_finished_rows){.points = &point, .rows = &rerun->rows}, err);
}

static int run_point(struct rerun *rerun, uint32_t point, struct clr_error *err)
{
    struct clr_live_run run = {
        .assignments = clr_assignments_of_point(rerun->dispatch->sweep, point), .point = point};
    int status = clr_live_run(rerun->live, &run, err) < 0 ? -1 : deliver(rerun, &run, err);

    clr_live_run_clear(&run);
    return status;
}

int clr_rerun(struct clr_dispatch *dispatch, struct clr_error *err)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint32_t));
    struct rerun rerun = {.dispatch = dispatch};
    int status = 0;

    if (clr_dispatch_open(dispatch, (struct clr_texts){0}, err) < 0 ||
        !(rerun.live = clr_live_new(dispatch->sweep, err)))
        return -1;
    rerun.rows = clr_rows_new(dispatch->sweep->measures->len);
    rerun.has_worked = dispatch->totals->done > dispatch->totals->failed;
    do {
        clr_dispatch_take(dispatch, points);
        for (guint i = 0; i < points->len && status == 0; i++)
            status = run_point(&rerun, g_array_index(points, uint32_t, i), err);
    } while (status == 0 && points->len);
    clr_rows_clear(&rerun.rows);
    clr_live_free(rerun.live);
    return status;
}
