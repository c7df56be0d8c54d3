#include "tools/sweep/runner.h"

#include "base/host.h"
#include "tools/sweep/label.h"
#include "tools/sweep/precompiler.h"
#include "tools/sweep/sweep_files.h"

enum { MAX_RUNS = 1 << 14, MAX_FATAL_TRIALS = 256 };

struct runner {
    struct clr_dispatch *dispatch;
    struct clr_session *session;
    const char *device;
    GThread *thread;
    locale_t host_locale; /* of the thread that called the library */

    struct clr_message prepare; /* The session sends it to each new worker. */
    GArray *fatal_trials;       /* see replay/worker/sweep/markers.h */
    enum clr_executor_choice executor;

    GArray *points; /* that it has taken from the dispatcher */
    size_t next;    /* the index of the first of them that has no row */
    uint64_t more;  /* about how many it will take later */
    struct clr_rows rows;
    uint64_t finished; /* how many rows it has given */
    struct clr_precompiler *precompiler;

    /* Any of the queued points may have caused a fault, so this many run again one by one. */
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
    runner->finished += count;
    runner->careful -= MIN(runner->careful, count);
    if (failed)
        runner->suspect = NOTHING;
}

static int act_on_suspect(struct runner *runner, struct clr_error *err)
{
#define REASON "the driver fails on the batched kernels, and not on the plain ones"
    if (runner->suspect == BATCHING && runner->executor == CLR_EXECUTOR_BATCHED)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot batch: " REASON "; use --executor plain");
    if (runner->suspect == BATCHING) {
        clr_session_note(runner->session, "not batched: " REASON);
        runner->executor = CLR_EXECUTOR_PLAIN;
    }
    /* Commands so slow that one wait for many outlasts the timeout lose nothing by a wait each. */
    if (runner->suspect == SLOWNESS)
        runner->careful = UINT64_MAX;
    runner->suspect = NOTHING;
    return 0;
}

/* Returns how many points it has without a row. */
static size_t refill(struct runner *runner)
{
    if (runner->next == runner->points->len) {
        runner->more = clr_dispatch_take(runner->dispatch, runner->points);
        runner->next = 0;
    }
    return runner->points->len - runner->next;
}

static size_t ready_points(const struct runner *runner)
{
    return clr_precompile(runner->precompiler,
                          (struct clr_points){.items = next_points(runner),
                                              .count = runner->points->len - runner->next,
                                              .first = runner->finished});
}

/* The request lives in the empty array `runs`. */
static struct clr_message next_request(struct runner *runner, GArray *runs)
{
    size_t left = runner->points->len - runner->next;
    size_t ready = runner->prepare.prepare.check_replay ? left : ready_points(runner);
    size_t most = runner->careful ? MIN(runner->careful, ready) : ready;
    size_t count = 0;

    /* A request for no points shows that the replay check has passed, so later workers skip it. */
    for (; count < most && runs->len < MAX_RUNS && !runner->prepare.prepare.check_replay; count++) {
        uint64_t point = next_points(runner)[count];

        if (count && point == next_points(runner)[count - 1] + 1U)
            g_array_index(runs, uint64_t, runs->len - 1)++;
        else
            g_array_append_vals(runs, (uint64_t[]){point, 1}, 2);
    }
    return (struct clr_message){
        .kind = CLR_MESSAGE_EVALUATE,
        .careful = runner->careful > 0,
        .evaluate = {.runs = {runs->len, (void *)runs->data},
                     .more = left - count + runner->more,
                     .executor = runner->executor},
    };
}

static int take_rows(void *context, const struct clr_message *message, struct clr_error *err)
{
    struct runner *runner = context;
    struct clr_finished_rows finished = {
        .points = next_points(runner), .rows = &runner->rows, .device = runner->device};

    if (message->kind != CLR_MESSAGE_ROWS || !clr_rows_unpack(&runner->rows, &message->rows) ||
        clr_rows_count(&runner->rows) > runner->points->len - runner->next)
        return clr_fail_garbled(err);
    if (clr_dispatch_deliver(runner->dispatch, finished, err) < 0)
        return -1;
    clr_precompiler_see(runner->precompiler, &runner->rows);
    advance(runner, clr_rows_count(&runner->rows), message->rows.reasons.count > 0);
    return 0;
}

static void add_counts(struct clr_dispatch *dispatch, const struct clr_progress *progress)
{
    g_mutex_lock(&dispatch->lock);
    dispatch->totals->launches += progress->launches;
    dispatch->totals->set_arg_calls += progress->set_arg_calls;
    dispatch->totals->batched |= progress->batched;
    g_mutex_unlock(&dispatch->lock);
}

/* After a request that has failed. `suspects` counts the points without a row that had started. */
static int recover(struct runner *runner, const struct clr_outcome *outcome, bool was_careful,
                   size_t suspects, struct clr_error *err)
{
    const struct clr_progress *progress = &outcome->progress;
    const struct clr_report_message *report = &outcome->report;

    clr_report_error(report, err);
    if (progress->checking_replay)
        return clr_fail_in(err,
                           "the unpatched trace does not replay on this device. If patches mend "
                           "that, sweep a trace that `clreplay edit` has made with them, or add "
                           "--no-replay-check. The cause");
    if (progress->trial && runner->fatal_trials->len < MAX_FATAL_TRIALS) {
        g_array_append_val(runner->fatal_trials, progress->trial);
        runner->prepare.prepare.fatal_trials =
            (struct clr_numbers){runner->fatal_trials->len, (void *)runner->fatal_trials->data};
        return 0;
    }
    if (!report->driver_failed && report->cause != CLR_CAUSE_LIMIT)
        return -1;
    if (!was_careful) {
        runner->careful = suspects;
        runner->suspect = progress->tried_batching ? BATCHING : outcome->hung ? SLOWNESS : NOTHING;
        return 0;
    }
    if (!progress->in_point)
        return clr_fail_in(err, "the work that all points share");
    if (clr_dispatch_fail_point(runner->dispatch, runner->device, *next_points(runner),
                                report->message, err) < 0)
        return -1;
    advance(runner, 1, true);
    return 0;
}

static int evaluate(struct runner *runner, struct clr_error *err)
{
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(uint64_t));
    struct clr_message request = next_request(runner, runs);
    size_t first = runner->next;
    struct clr_outcome outcome;

    if (clr_session_ask(runner->session, &request, (struct clr_listener){take_rows, runner},
                        &outcome, err) < 0)
        return -1;
    add_counts(runner->dispatch, &outcome.progress);
    if (outcome.report.code == CLR_OK)
        runner->prepare.prepare.check_replay = false;
    if (outcome.report.code == CLR_OK || runner->next == runner->points->len)
        return 0;
    return recover(runner, &outcome, request.careful,
                   MAX(first + outcome.progress.points_started, runner->next + 1) - runner->next,
                   err);
}

static void run(struct runner *runner)
{
    struct clr_dispatch *dispatch = runner->dispatch;
    struct clr_error err;
    int status = 0;

    clr_session_set_up(runner->session, &runner->prepare);
    while (status == 0 && refill(runner))
        status = !runner->careful && act_on_suspect(runner, &err) < 0 ? -1 : evaluate(runner, &err);
    if (status < 0)
        clr_dispatch_fail(dispatch, &err);
}

static void *run_on_thread(void *runner)
{
    uselocale(((struct runner *)runner)->host_locale);
    clr_enter_c_locale();
    run(runner);
    clr_leave_c_locale();
    return NULL;
}

/* The replay's session is for the replay's device. It also keeps the right to write the files of
 * --save, so a sweep with those gets one of its own. */
static bool uses_kept_session(const struct clr_sweep *sweep)
{
    const struct clr_sweep_options *options = &sweep->settings.options;

    return !clr_texts_of(options->devices).count && !clr_texts_of(options->saves).count;
}

/* Returns the title of its device, to free, or NULL. Clear the runner even after a failure. */
static char *start_runner(struct runner *runner, struct clr_dispatch *dispatch,
                          const char *selector, char **packed, struct clr_error *err)
{
    const struct clr_sweep *sweep = dispatch->sweep;
    struct clr_session_options options = sweep->session;
    struct clr_session *kept = uses_kept_session(sweep) ? *sweep->kept_session : NULL;
    const struct clr_found_device *found;

    options.device = selector;
    *runner = (struct runner){
        .dispatch = dispatch,
        .session = kept ? kept : clr_session_new(&options),
        .host_locale = clr_host_locale(),
        .prepare = {.kind = CLR_MESSAGE_PREPARE,
                    .prepare = {.options = clr_texts_of(packed),
                                .columns = sweep->settings.columns,
                                .cells = sweep->settings.cells,
                                .check_replay = !sweep->settings.options.no_replay_check}},
        .fatal_trials = g_array_new(false, false, sizeof(uint64_t)),
        .executor = sweep->settings.options.executor,
        .points = g_array_new(false, false, sizeof(uint32_t)),
        .rows = clr_rows_new(sweep->measures->len),
    };
    if (clr_grant_files_of_sweep(clr_session_grants(runner->session), sweep, err) < 0)
        return NULL;
    if (kept && clr_session_load(kept, sweep->trace, err) < 0)
        return NULL;
    found =
        kept ? clr_session_device(kept) : clr_session_choose(runner->session, sweep->trace, err);
    if (found)
        runner->precompiler = clr_precompiler_new(sweep, runner->session, selector);
    return found ? clr_device_title(found->facts.name, found->facts.platform, found->facts.driver)
                 : NULL;
}

/* A point that has failed may have damaged its worker's memory, so that worker is not kept. */
static void clear_runner(struct runner *runner, bool all_went_well)
{
    const struct clr_sweep *sweep = runner->dispatch->sweep;

    clr_precompiler_free(runner->precompiler);
    clr_session_set_up(runner->session, NULL);
    if (!all_went_well)
        clr_session_renew(runner->session);
    if (runner->device && uses_kept_session(sweep))
        *sweep->kept_session = runner->session;
    else if (runner->session != *sweep->kept_session)
        clr_session_free(runner->session);
    g_array_unref(runner->points);
    g_array_unref(runner->fatal_trials);
    clr_rows_clear(&runner->rows);
}

static int run_all(struct clr_dispatch *dispatch, struct runner *runners, struct clr_error *err)
{
    for (size_t i = 1; i < dispatch->runners; i++)
        runners[i].thread = g_thread_new("runner", run_on_thread, &runners[i]);
    run(runners);
    for (size_t i = 1; i < dispatch->runners; i++)
        g_thread_join(runners[i].thread);
    *err = dispatch->failure;
    return err->code ? -1 : 0;
}

/* The devices are chosen first: the result file names them, and may be resumed only on the same. */
int clr_run_on_devices(struct clr_dispatch *dispatch, struct clr_error *err)
{
    struct clr_texts given = clr_texts_of(dispatch->sweep->settings.options.devices);
    struct clr_texts selectors =
        given.count ? given : (struct clr_texts){1, &dispatch->sweep->session.device};
    struct clr_arguments view = clr_sweep_view(dispatch->sweep);
    g_auto(GStrv) packed = clr_options_pack(&view);
    g_autofree struct runner *runners = g_new(struct runner, selectors.count);
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    int status = 0;

    for (size_t i = 0; status == 0 && i < selectors.count; i++) {
        g_ptr_array_add(titles,
                        start_runner(&runners[i], dispatch, selectors.items[i], packed, err));
        runners[i].device = titles->pdata[i];
        status = runners[i].device ? 0 : -1;
    }
    dispatch->runners = titles->len;
    if (status == 0)
        status = clr_dispatch_open(dispatch, clr_texts_of_array(titles), err);
    if (status == 0)
        status = run_all(dispatch, runners, err);
    for (size_t i = 0; i < dispatch->runners; i++)
        clear_runner(&runners[i], status == 0 && !dispatch->totals->failed);
    return status;
}
