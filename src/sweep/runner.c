#include "sweep/runner.h"

enum { MAX_RUNS = 1 << 14 };

struct runner {
    struct clr_dispatch *dispatch;
    struct clr_supervisor *supervisor;
    struct clr_job_message job;
    GThread *thread;

    GArray *points; /* that it has taken */
    uint64_t more;
    size_t task, next; /* indices of the worker's task, and of the first without a row */
    bool is_careful;   /* that task */

    /* A fault among points in flight could be any one's, so this many run again one by one. */
    uint64_t careful;
    /* What explains that fault if no point shows it on its own. */
    enum { NOTHING, BATCHING, SLOWNESS } suspect;
};

static const uint32_t *next_points(const struct runner *runner)
{
    return &g_array_index(runner->points, uint32_t, runner->next);
}

static void advance(struct runner *runner, uint64_t count, bool failed)
{
    runner->next += count;
    runner->careful -= MIN(runner->careful, count);
    runner->suspect = failed ? NOTHING : runner->suspect;
}

/* Returns 1 if the worker must give way to one with another job. */
static int act_on_suspect(struct runner *runner, struct clr_error *err)
{
    static const char reason[] =
        "the driver fails on the batched kernels, and not on the plain ones";
    g_autofree char *note = NULL;
    bool was_batching = runner->suspect == BATCHING;

    /* Commands so slow that one wait for many outlasts the timeout lose nothing by a wait each. */
    if (runner->suspect == SLOWNESS)
        runner->careful = UINT64_MAX;
    runner->suspect = NOTHING;
    if (!was_batching)
        return 0;
    if (runner->job.executor == CLR_EXECUTOR_BATCHED)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot batch: %s; use --executor plain", reason);
    note = g_strconcat("not batched: ", reason, NULL);
    clr_supervisor_note(runner->supervisor, note);
    runner->job.executor = CLR_EXECUTOR_PLAIN;
    return 1;
}

/* Returns how many points it has. */
static size_t refill(struct runner *runner)
{
    if (runner->next == runner->points->len) {
        runner->more = clr_dispatch_take(runner->dispatch, runner->points);
        runner->task = runner->next = 0;
    }
    return runner->points->len - runner->next;
}

static int send_task(struct runner *runner, struct clr_error *err)
{
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(uint64_t));
    size_t left = refill(runner);
    int ends = runner->careful || !left ? 0 : act_on_suspect(runner, err);
    size_t most = ends ? 0 : runner->careful ? MIN(runner->careful, left) : left;
    size_t count = 0;

    for (; count < most && runs->len < MAX_RUNS; count++) {
        uint64_t point = next_points(runner)[count];

        if (count && point == next_points(runner)[count - 1] + 1U)
            g_array_index(runs, uint64_t, runs->len - 1)++;
        else
            g_array_append_vals(runs, (uint64_t[]){point, 1}, 2);
    }
    runner->task = runner->next;
    runner->is_careful = runner->careful;
    clr_supervisor_send(runner->supervisor,
                        &(struct clr_message){.kind = CLR_MESSAGE_TASK,
                                              .task = {{runs->len, (void *)runs->data},
                                                       runner->is_careful,
                                                       left - count + runner->more}});
    return MIN(ends, 0);
}

static int take(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct runner *runner = context;

    if (message->kind == CLR_MESSAGE_IDLE)
        return send_task(runner, err);
    if (message->kind != CLR_MESSAGE_ROWS ||
        message->rows.count > runner->points->len - runner->next)
        return clr_fail(err, CLR_FAILED, "a kernel has written over its worker's memory");
    if (clr_dispatch_deliver(runner->dispatch, next_points(runner), &message->rows, err) < 0)
        return -1;
    advance(runner, message->rows.count, message->rows.failed);
    return 0;
}

static void add_counts(struct clr_dispatch *dispatch, const struct clr_progress *progress)
{
    g_mutex_lock(&dispatch->lock);
    dispatch->totals.launches += progress->launches;
    dispatch->totals.set_arg_calls += progress->set_arg_calls;
    dispatch->totals.batched |= progress->batched;
    g_mutex_unlock(&dispatch->lock);
}

static int run_worker(struct runner *runner, struct clr_error *err)
{
    struct clr_outcome outcome;
    const struct clr_progress *progress = &outcome.progress;

    runner->task = runner->next;
    runner->is_careful = runner->careful;
    if (clr_supervisor_run(runner->supervisor, &runner->job, (struct clr_listener){take, runner},
                           &outcome, err) < 0)
        return -1;
    add_counts(runner->dispatch, progress);
    if (outcome.report.code == CLR_OK || !refill(runner))
        return 0;
    if (outcome.report.driver_failed && !runner->is_careful) {
        runner->careful = MAX(runner->task + progress->horizon, runner->next + 1) - runner->next;
        runner->suspect = progress->tried_batching ? BATCHING : outcome.hung ? SLOWNESS : NOTHING;
        return 0;
    }
    if (!outcome.report.driver_failed || !progress->in_point)
        return clr_fail(err, (int)outcome.report.code, "%s%s",
                        outcome.report.driver_failed ? "the work that all points share: " : "",
                        outcome.report.message);
    if (clr_dispatch_fail_point(runner->dispatch, *next_points(runner), outcome.report.message,
                                err) < 0)
        return -1;
    advance(runner, 1, true);
    return 0;
}

static void *run(void *context)
{
    struct runner *runner = context;
    struct clr_dispatch *dispatch = runner->dispatch;
    struct clr_error err;
    int status = 0;

    while (status == 0 && refill(runner))
        status = run_worker(runner, &err);
    g_mutex_lock(&dispatch->lock);
    if (status < 0 && !dispatch->failure.code)
        dispatch->failure = err;
    g_mutex_unlock(&dispatch->lock);
    return NULL;
}

int clr_run_on_devices(struct clr_dispatch *dispatch, struct clr_error *err)
{
    const struct clr_sweep *sweep = dispatch->sweep;
    size_t count = sweep->search == CLR_SEARCH_ANNEAL ? 1 : MAX(sweep->devices.count, 1);
    g_autofree struct runner *runners = g_new0(struct runner, count);
    struct clr_supervisor_options options = sweep->options;

    do {
        struct runner *runner = &runners[dispatch->runners];

        options.device =
            sweep->devices.count ? sweep->devices.items[dispatch->runners] : sweep->options.device;
        *runner = (struct runner){dispatch, clr_supervisor_new(&options), dispatch->job,
                                  .points = g_array_new(false, false, sizeof(uint32_t))};
        if (!clr_supervisor_choose(runner->supervisor, dispatch->job.trace, err))
            dispatch->failure = *err;
    } while (++dispatch->runners < count && !dispatch->failure.code);
    for (size_t i = 1; i < dispatch->runners; i++)
        runners[i].thread = g_thread_new("runner", run, &runners[i]);
    run(runners);
    for (size_t i = 0; i < dispatch->runners; i++) {
        if (runners[i].thread)
            g_thread_join(runners[i].thread);
        clr_supervisor_free(runners[i].supervisor);
        g_array_unref(runners[i].points);
    }
    *err = dispatch->failure;
    return err->code ? -1 : 0;
}
