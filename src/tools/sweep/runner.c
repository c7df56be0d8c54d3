#include "tools/sweep/runner.h"

#include "base/host.h"
#include "tools/sweep/label.h"
#include "tools/sweep/precompiler.h"
#include "tools/sweep/recovery.h"
#include "tools/sweep/sweep_files.h"

enum { MAX_RUNS = 1 << 14 };

struct runner {
    struct clr_dispatch *dispatch;
    struct clr_session *session;
    const char *device;
    GThread *thread;
    locale_t host_locale; /* of the thread that called the library */

    struct clr_message prepare; /* The session sends it to each new worker. */
    struct clr_recovery recovery;

    GArray *points; /* that it has taken from the dispatcher */
    size_t next;    /* the index of the first of them that has no row */
    uint64_t more;  /* about how many it will take later */
    struct clr_rows rows;
    uint64_t finished; /* how many rows it has given */
    struct clr_precompiler *precompiler;
};

static const uint32_t *next_points(const struct runner *runner)
{
    return &g_array_index(runner->points, uint32_t, runner->next);
}

static void advance(struct runner *runner, uint64_t count, bool failed)
{
    runner->next += count;
    runner->finished += count;
    clr_recovery_advance(&runner->recovery, count, failed);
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
    size_t most = runner->recovery.careful ? MIN(runner->recovery.careful, ready) : ready;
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
        .careful = runner->recovery.careful > 0,
        .evaluate = {.runs = {runs->len, (void *)runs->data},
                     .more = left - count + runner->more,
                     .executor = runner->recovery.executor},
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

static int evaluate(struct runner *runner, struct clr_error *err)
{
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(uint64_t));
    struct clr_message request = next_request(runner, runs);
    size_t first = runner->next;
    struct clr_outcome outcome;
    enum clr_recovery_step step;

    if (clr_session_ask(runner->session, &request, (struct clr_listener){take_rows, runner},
                        &outcome, err) < 0)
        return -1;
    add_counts(runner->dispatch, &outcome.progress);
    if (outcome.report.code == CLR_OK)
        runner->prepare.prepare.check_replay = false;
    if (outcome.report.code == CLR_OK || runner->next == runner->points->len)
        return 0;
    step = clr_recovery_decide(&runner->recovery, &outcome, runner->next - first, request.careful,
                               err);
    if (step != CLR_FAIL_NEXT_POINT)
        return step == CLR_ASK_AGAIN ? 0 : -1;
    if (clr_dispatch_fail_point(runner->dispatch, runner->device, *next_points(runner),
                                outcome.report.message, err) < 0)
        return -1;
    advance(runner, 1, true);
    return 0;
}

static void run(struct runner *runner)
{
    struct clr_dispatch *dispatch = runner->dispatch;
    struct clr_error err;
    int status = 0;

    while (status == 0 && refill(runner))
        status = clr_recovery_conclude(&runner->recovery, runner->session, &err) < 0
                     ? -1
                     : evaluate(runner, &err);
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
        .recovery = clr_recovery_new(&runner->prepare.prepare, sweep->settings.options.executor),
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
    clr_recovery_clear(&runner->recovery);
    clr_rows_clear(&runner->rows);
}

struct clr_runners {
    struct clr_dispatch *dispatch;
    char **packed;
    GPtrArray *titles;
    bool has_failed;
    struct runner runners[];
};

/* The devices are chosen first: the result file names them, and may be resumed only on the same. */
struct clr_runners *clr_runners_open(struct clr_dispatch *dispatch, struct clr_error *err)
{
    struct clr_texts given = clr_texts_of(dispatch->sweep->settings.options.devices);
    struct clr_texts selectors =
        given.count ? given : (struct clr_texts){1, &dispatch->sweep->session.device};
    struct clr_arguments view = clr_sweep_view(dispatch->sweep);
    struct clr_runners *all = g_malloc0(sizeof *all + selectors.count * sizeof *all->runners);

    all->dispatch = dispatch;
    all->packed = clr_options_pack(&view);
    all->titles = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; !all->has_failed && i < selectors.count; i++) {
        struct runner *runner = &all->runners[i];

        g_ptr_array_add(all->titles,
                        start_runner(runner, dispatch, selectors.items[i], all->packed, err));
        runner->device = all->titles->pdata[i];
        all->has_failed = !runner->device;
    }
    dispatch->runners = all->titles->len;
    if (all->has_failed || clr_dispatch_open(dispatch, clr_texts_of_array(all->titles), err) < 0) {
        all->has_failed = true;
        clr_runners_close(all);
        return NULL;
    }
    for (guint i = 0; i < all->titles->len; i++)
        clr_session_set_up(all->runners[i].session, &all->runners[i].prepare);
    return all;
}

int clr_runners_run(struct clr_runners *all, struct clr_error *err)
{
    for (guint i = 1; i < all->titles->len; i++)
        all->runners[i].thread = g_thread_new("runner", run_on_thread, &all->runners[i]);
    run(all->runners);
    for (guint i = 1; i < all->titles->len; i++)
        g_thread_join(all->runners[i].thread);
    *err = all->dispatch->failure;
    all->has_failed = err->code != 0;
    return all->has_failed ? -1 : 0;
}

void clr_runners_close(struct clr_runners *all)
{
    if (!all)
        return;
    for (guint i = 0; i < all->titles->len; i++)
        clear_runner(&all->runners[i], !all->has_failed && !all->dispatch->totals->failed);
    g_ptr_array_unref(all->titles);
    g_strfreev(all->packed);
    g_free(all);
}

int clr_run_on_devices(struct clr_dispatch *dispatch, struct clr_error *err)
{
    struct clr_runners *all = clr_runners_open(dispatch, err);
    int status = all ? clr_runners_run(all, err) : -1;

    clr_runners_close(all);
    return status;
}
