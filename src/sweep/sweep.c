#include "sweep/sweep.h"

#include "base/outfile.h"
#include "sweep/results.h"

struct sweep {
    struct clr_supervisor *supervisor;
    struct clr_job_message job;
    struct clr_space space;
    struct clr_results *results;
    struct clr_sweep_totals *totals;
    uint64_t position; /* the first without a row */
    /* A fault among points in flight could be any one's, so those run again one by one. */
    uint64_t careful_until;
    /* What explains that fault if no point shows it on its own. */
    enum { NOTHING, BATCHING, SLOWNESS } suspect;
};

static int take_rows(void *context, struct clr_texts cells, struct clr_error *err)
{
    struct sweep *sweep = context;
    size_t width = sweep->job.measures.count + 1;

    for (size_t i = 0; i + width <= cells.count && sweep->position < sweep->space.points;
         i += width) {
        if (strcmp(cells.items[i + width - 1], CLR_STATUS_OK) != 0) {
            sweep->totals->failed++;
            sweep->suspect = NOTHING;
        }
        if (clr_results_add(sweep->results, sweep->position++, cells.items + i, err) < 0)
            return -1;
    }
    return 0;
}

static int take_message(void *sweep, const struct clr_message *message, struct clr_error *err)
{
    return take_rows(sweep, message->rows.cells, err);
}

static int add_failed_row(struct sweep *sweep, const char *reason, struct clr_error *err)
{
    size_t width = sweep->job.measures.count + 1;
    g_autofree const char **cells = g_new(const char *, width);

    for (size_t i = 0; i < width; i++)
        cells[i] = i + 1 < width ? "" : reason;
    return take_rows(sweep, (struct clr_texts){width, cells}, err);
}

static int give_up_batching(struct sweep *sweep, struct clr_error *err)
{
    static const char reason[] =
        "the driver fails on the batched kernels, and not on the plain ones";
    g_autofree char *note = g_strconcat("not batched: ", reason, NULL);

    if (sweep->job.executor == CLR_EXECUTOR_BATCHED)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot batch: %s; use --executor plain", reason);
    clr_supervisor_note(sweep->supervisor, note);
    sweep->job.executor = CLR_EXECUTOR_PLAIN;
    return 0;
}

static int act_on_suspect(struct sweep *sweep, struct clr_error *err)
{
    /* Commands so slow that one wait for many outlasts the timeout lose nothing by a wait each. */
    if (sweep->suspect == SLOWNESS)
        sweep->careful_until = sweep->space.points;
    if (sweep->suspect == BATCHING && give_up_batching(sweep, err) < 0)
        return -1;
    sweep->suspect = NOTHING;
    return 0;
}

static int run_worker(struct sweep *sweep, struct clr_error *err)
{
    struct clr_job_message *job = &sweep->job;
    struct clr_outcome outcome;

    if (sweep->position >= sweep->careful_until && act_on_suspect(sweep, err) < 0)
        return -1;
    job->careful = sweep->position < sweep->careful_until;
    job->begin = sweep->position;
    job->end = job->careful ? sweep->careful_until : sweep->space.points;
    if (clr_supervisor_run(sweep->supervisor, job, (struct clr_listener){take_message, sweep},
                           &outcome, err) < 0)
        return -1;
    sweep->totals->launches += outcome.progress.launches;
    sweep->totals->set_arg_calls += outcome.progress.set_arg_calls;
    sweep->totals->batched |= outcome.progress.batched;
    if (outcome.report.code == CLR_OK || sweep->position == sweep->space.points)
        return 0;
    if (outcome.report.driver_failed && !job->careful) {
        sweep->careful_until = CLAMP(outcome.progress.horizon, sweep->position + 1, job->end);
        if (outcome.progress.tried_batching)
            sweep->suspect = BATCHING;
        else if (outcome.hung)
            sweep->suspect = SLOWNESS;
        return 0;
    }
    if (outcome.report.driver_failed && outcome.progress.in_point)
        return add_failed_row(sweep, outcome.report.message, err);
    return clr_fail(err, (int)outcome.report.code, "%s%s",
                    outcome.report.driver_failed ? "the work that all points share: " : "",
                    outcome.report.message);
}

static int run_sweep(struct sweep *sweep, const char *path, struct clr_error *err)
{
    if (clr_space_parse(&sweep->space, sweep->job.varies, sweep->job.sets, err) < 0 ||
        clr_outfile_spare(path, sweep->job.trace, err) < 0 ||
        !clr_supervisor_choose(sweep->supervisor, sweep->job.trace, err))
        return -1;
    sweep->totals->points = sweep->space.points;
    sweep->results = clr_results_open(path, &sweep->space, sweep->job.measures, err);
    if (!sweep->results)
        return -1;
    while (sweep->position < sweep->space.points)
        if (run_worker(sweep, err) < 0)
            return -1;
    return clr_results_commit(sweep->results, err);
}

int clr_sweep(struct clr_supervisor *supervisor, const struct clr_job_message *job,
              const char *path, struct clr_sweep_totals *totals, struct clr_error *err)
{
    struct sweep sweep = {.supervisor = supervisor, .job = *job, .totals = totals};
    int status;

    *totals = (struct clr_sweep_totals){0};
    sweep.job.kind = CLR_JOB_SWEEP;
    status = run_sweep(&sweep, path, err);
    clr_results_close(sweep.results);
    clr_space_clear(&sweep.space);
    return status;
}
