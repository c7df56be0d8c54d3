#include "tools/sweep/runner.h"

#include "base/host.h"

enum { MAX_RUNS = 1 << 14, MAX_FATAL_TRIALS = 256 };

struct runner {
    struct clr_dispatch *dispatch;
    struct clr_session *supervisor;
    struct clr_job_message job;
    const char *device;
    GThread *thread;
    locale_t host_locale; /* of the thread that called the library */

    GArray *points;       /* that it has taken */
    GArray *fatal_trials; /* the job's */
    uint64_t more;
    size_t task, next; /* indices of the worker's task, and of the first without a row */
    bool is_careful;   /* that task */

    /* A fault among points in flight could be any one's, so this many run again one by one. */
    uint64_t careful;
    /* What explains that fault if no point shows it on its own. */
    enum { NOTHING, BATCHING, SLOWNESS } suspect;
};

struct clr_runners {
    struct clr_dispatch *dispatch;
    struct runner *items;
    GPtrArray *devices;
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
    clr_session_note(runner->supervisor, note);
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
    clr_session_reply(runner->supervisor,
                      &(struct clr_message){.kind = CLR_MESSAGE_TASK,
                                            .task = {{runs->len, (void *)runs->data},
                                                     runner->is_careful,
                                                     left - count + runner->more}});
    return MIN(ends, 0);
}

static int take(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct runner *runner = context;

    if (message->kind == CLR_MESSAGE_IDLE) {
        /* A worker that asks for points has passed the check, for all later ones too. */
        runner->job.check_replay = false;
        return send_task(runner, err);
    }
    if (message->kind != CLR_MESSAGE_ROWS ||
        message->rows.count > runner->points->len - runner->next)
        return clr_fail(err, CLR_FAILED, "a kernel has written over its worker's memory");
    if (clr_dispatch_deliver(runner->dispatch, runner->device, next_points(runner), &message->rows,
                             err) < 0)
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
    if (clr_session_run(runner->supervisor, &runner->job, (struct clr_listener){take, runner},
                        &outcome, err) < 0)
        return -1;
    add_counts(runner->dispatch, progress);
    if (outcome.report.code == CLR_OK || !refill(runner))
        return 0;
    if (progress->checking_replay)
        return clr_fail(err, (int)outcome.report.code,
                        "the unpatched trace does not replay on this device. If patches mend "
                        "that, sweep a trace that `clreplay edit` has made with them, or add "
                        "--no-replay-check. The cause: %s",
                        outcome.report.message);
    if (progress->trial && runner->fatal_trials->len < MAX_FATAL_TRIALS) {
        g_array_append_val(runner->fatal_trials, progress->trial);
        runner->job.fatal_trials =
            (struct clr_numbers){runner->fatal_trials->len, (void *)runner->fatal_trials->data};
        return 0;
    }
    if (outcome.report.driver_failed && !runner->is_careful) {
        runner->careful = MAX(runner->task + progress->horizon, runner->next + 1) - runner->next;
        runner->suspect = progress->tried_batching ? BATCHING : outcome.hung ? SLOWNESS : NOTHING;
        return 0;
    }
    if (!outcome.report.driver_failed || !progress->in_point)
        return clr_fail(err, (int)outcome.report.code, "%s%s",
                        outcome.report.driver_failed ? "the work that all points share: " : "",
                        outcome.report.message);
    if (clr_dispatch_fail_point(runner->dispatch, runner->device, *next_points(runner),
                                outcome.report.message, err) < 0)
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

static void *run_on_thread(void *context)
{
    uselocale(((struct runner *)context)->host_locale);
    clr_enter_c_locale();
    run(context);
    clr_leave_c_locale();
    return NULL;
}

static int add_runner(struct clr_runners *runners, const char *selector, struct clr_error *err)
{
    struct clr_dispatch *dispatch = runners->dispatch;
    struct runner *runner = &runners->items[dispatch->runners++];
    struct clr_session_options options = dispatch->sweep->options;
    const struct clr_found_device *found;
    char *title;

    options.device = selector;
    *runner = (struct runner){
        .dispatch = dispatch,
        .supervisor = clr_session_new(&options),
        .job = dispatch->job,
        .host_locale = clr_host_locale(),
        .fatal_trials = g_array_new(false, false, sizeof(uint64_t)),
        .points = g_array_new(false, false, sizeof(uint32_t)),
    };
    found = clr_session_choose(runner->supervisor, dispatch->job.trace, err);
    if (!found)
        return -1;
    runner->device = title =
        clr_device_title(found->facts.name, found->facts.platform, found->facts.driver);
    g_ptr_array_add(runners->devices, title);
    return 0;
}

struct clr_runners *clr_runners_new(struct clr_dispatch *dispatch, struct clr_error *err)
{
    const struct clr_sweep *sweep = dispatch->sweep;
    struct clr_texts selectors =
        sweep->devices.count ? sweep->devices : (struct clr_texts){1, &sweep->options.device};
    struct clr_runners *runners = g_new(struct clr_runners, 1);

    *runners = (struct clr_runners){dispatch, g_new0(struct runner, selectors.count),
                                    g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; runners && i < selectors.count; i++)
        if (add_runner(runners, selectors.items[i], err) < 0)
            g_clear_pointer(&runners, clr_runners_free);
    return runners;
}

void clr_runners_free(struct clr_runners *runners)
{
    if (!runners)
        return;
    for (size_t i = 0; i < runners->dispatch->runners; i++) {
        clr_session_free(runners->items[i].supervisor);
        g_array_unref(runners->items[i].points);
        g_array_unref(runners->items[i].fatal_trials);
    }
    g_ptr_array_unref(runners->devices);
    g_free(runners->items);
    g_free(runners);
}

struct clr_texts clr_runners_devices(const struct clr_runners *runners)
{
    return clr_texts_of_array(runners->devices);
}

int clr_runners_run(struct clr_runners *runners, struct clr_error *err)
{
    struct clr_dispatch *dispatch = runners->dispatch;

    for (size_t i = 1; i < dispatch->runners; i++)
        runners->items[i].thread = g_thread_new("runner", run_on_thread, &runners->items[i]);
    run(runners->items);
    for (size_t i = 1; i < dispatch->runners; i++)
        g_thread_join(runners->items[i].thread);
    *err = dispatch->failure;
    return err->code ? -1 : 0;
}
