#include "tools/sweep/sweep.h"

#include "report/json.h"
#include "tools/sweep/best.h"
#include "tools/sweep/checked_sweep.h"
#include "tools/sweep/define.h"
#include "tools/sweep/rerun.h"
#include "tools/sweep/runner.h"
#include "tools/sweep/slurm.h"
#include "tools/sweep/sweep_files.h"

static int run_points(struct clr_sweep *sweep, struct clr_sweep_summary *summary,
                      struct clr_error *err)
{
    struct clr_dispatch dispatch;
    int status;

    clr_dispatch_init(&dispatch, sweep, &summary->result);
    if (clr_sweep_is_checked(sweep))
        status = clr_run_checked(&dispatch, &summary->inferred, err);
    else if (sweep->settings.options.rerun)
        status = clr_rerun(&dispatch, err);
    else
        status = clr_run_on_devices(&dispatch, err);
    summary->result.inferred = (const char *const *)summary->inferred;
    if (status == 0)
        status = clr_result_writer_finish(dispatch.writer, err);
    clr_result_writer_close(dispatch.writer);
    clr_dispatch_clear(&dispatch);
    return status;
}

/* Its method is that of most rows. */
static json_t *describe(const struct clr_sweep *sweep, const struct clr_sweep_result *totals)
{
    const char *executor = totals->batched ? "batched" : "plain";
    bool reruns = sweep->settings.options.rerun || totals->reruns > totals->done / 2;

    return json_pack("{sI sI sI ss ss sI sI sI sI so}", "points", (json_int_t)totals->points,
                     "failed", (json_int_t)totals->failed, "resumed", (json_int_t)totals->resumed,
                     "method", reruns ? CLR_METHOD_RERUN : CLR_METHOD_GRAPH, "executor",
                     reruns ? "rerun" : executor, "launches", (json_int_t)totals->launches,
                     "set_arg_calls", (json_int_t)totals->set_arg_calls, "reruns",
                     (json_int_t)totals->reruns, "checked", (json_int_t)totals->checked, "inferred",
                     json_texts(clr_texts_of(totals->inferred)));
}

int clr_run_sweep(struct clr_sweep *sweep, struct clr_sweep_summary *summary, struct clr_error *err)
{
    const struct clr_sweep_options *options = &sweep->settings.options;
    const struct clr_sweep_options given = *options;
    struct clr_goal goal = {
        .measure = given.goal, .maximize = given.maximize, .winners = given.best};
    struct clr_sweep_result *totals = &summary->result;

    if (clr_sweep_define(sweep, err) < 0 || clr_check_files_of_sweep(sweep, err) < 0 ||
        clr_check_summary(options->output, goal, options->html, err) < 0 ||
        clr_check_best(sweep, err) < 0)
        return -1;
    totals->points = sweep->search.count;
    summary->sweep = sweep;
    if (options->slurm && !options->count_only)
        return clr_submit_to_slurm(sweep, given, summary, err);
    if (!options->count_only &&
        (clr_outfile_try(options->output, err) < 0 || run_points(sweep, summary, err) < 0) &&
        !totals->stopped)
        return -1;
    if (options->count_only || totals->stopped)
        return clr_summarize(summary, NULL, (struct clr_goal){0}, NULL, describe(sweep, totals),
                             err);
    return clr_summarize(summary, options->output, goal, options->html, describe(sweep, totals),
                         err);
}
