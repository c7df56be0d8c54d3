#include "tools/reduce/reduce.h"

#include "replay/protocol/tolerance.h"
#include "replay/session/process.h"
#include "tools/reduce/reducer.h"
#include "tools/reduce/remaining_data.h"
#include "tools/scrub/scrub.h"

#include <fcntl.h>
#include <unistd.h>

enum { OUT_OF_TIME = CLR_SIGNALLED + SIGALRM };

int clr_run_test(struct clr_session *supervisor, const char *test, const char *trace,
                 struct clr_error *err)
{
    g_autofree char *script =
        g_strconcat(test, strstr(test, "$1") || strstr(test, "${1") ? "" : " \"$1\"", NULL);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool hung = false;
    int status = clr_run_process(clr_session_host(supervisor),
                                 (char *[]){"/bin/sh", "-c", script, "sh", (char *)trace, NULL},
                                 nowhere, &hung, err);

    close(nowhere);
    return hung && status >= 0 ? CLR_SIGNALLED : status;
}

static struct clr_session_options options_for(const struct clr_comparison *comparison,
                                              const char *device)
{
    struct clr_session_options options = comparison->options;

    options.device = device;
    options.keep_log = true;
    return options;
}

static int find_test_status(struct clr_reducer *reducer, struct clr_error *err)
{
    const struct clr_reduction_request *request = reducer->request;

    reducer->test_status =
        clr_run_test(reducer->workspace.supervisor, request->test, request->trace, err);
    if (reducer->test_status == 126 || reducer->test_status == 127)
        return clr_fail(err, CLR_BAD_INPUT, "--test %s: the shell cannot run it", request->test);
    return reducer->test_status < 0 ? -1 : 0;
}

static int find_failure(struct clr_reducer *reducer, struct clr_error *err)
{
    const struct clr_verdict *failure = &reducer->failure;

    if (reducer->request->test)
        return find_test_status(reducer, err);
    if (clr_compare_trace(reducer->comparison, reducer->request->trace, &reducer->failure, err) < 0)
        return -1;
    if (*failure->message && !clr_verdict_fails(failure))
        return clr_fail(err,
                        failure->status == CLR_VERDICT_UNREADABLE ? CLR_BAD_INPUT : CLR_CANNOT_RUN,
                        "%s", failure->message);
    if (!clr_verdict_fails(failure))
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no failure to keep: the verdict is %s; see `clreplay compare`",
                        clr_verdict_name(failure->status));
    if (failure->status == CLR_VERDICT_DIFFERS && !*failure->message &&
        !reducer->comparison->baseline)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "a smaller trace has other outputs, so it needs a --baseline that is right");
    return 0;
}

/* A trace whose failure is not confirmed is not worth a file that is there already. */
static int stop_unconfirmed(const char *whole, const char *output, struct clr_error *err)
{
    struct clr_error ignored;
    bool is_written = whole && !g_file_test(output, G_FILE_TEST_EXISTS) &&
                      clr_workspace_deliver(whole, output, &ignored) == 0;
    g_autofree char *cause = g_strdup(err->code == OUT_OF_TIME ? "the time was up" : err->message);

    return clr_fail(err, err->code == OUT_OF_TIME ? CLR_CANNOT_RUN : err->code,
                    "%s before the failure was confirmed, and %s %s%s", cause, output,
                    is_written ? "has the whole trace" : "is not written",
                    err->code == OUT_OF_TIME ? "; raise --time-limit" : "");
}

/* The whole trace is made fit to share first, so that it is on disk as soon as it is known to fail.
 */
static int start(struct clr_reducer *reducer, struct clr_reduction *reduction,
                 struct clr_error *err)
{
    const struct clr_comparison *comparison = reducer->comparison;
    struct clr_session_options options = options_for(
        comparison, comparison->baseline ? comparison->baseline : comparison->candidate);
    g_autofree char *whole = NULL;

    if (clr_workspace_open(&reducer->workspace, &options, reducer->request->trace, true, err) < 0 ||
        clr_editable_load(&reducer->editable, reducer->request->trace, err) < 0 ||
        !(whole = clr_scrub(&reducer->workspace, reducer->request->trace, CLR_SCRUB_UNCHECKED,
                            reduction->kept, err)) ||
        find_failure(reducer, err) < 0)
        return err->code > CLR_SIGNALLED ? stop_unconfirmed(whole, reducer->request->output, err)
                                         : -1;
    reduction->launches_before = reducer->editable.launches;
    clr_reducer_set_best(reducer, g_steal_pointer(&whole));
    return 0;
}

/* Returns whether the copy still fails. Its lines then replace those in `kept`. */
static bool try_scrubbed(struct clr_reducer *reducer, const char *trace, GPtrArray *kept)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    struct clr_error err;
    char *copy = clr_scrub(&reducer->workspace, trace, CLR_SCRUB_CHECKED, lines, &err);

    if (!copy)
        reducer->fatal = err;
    if (!clr_reducer_try(reducer, copy))
        return false;
    g_ptr_array_set_size(kept, 0);
    g_ptr_array_extend_and_steal(kept, g_steal_pointer(&lines));
    return true;
}

/* A wrong value that is garbage may be another in each run, and cannot be asked to stay. */
static void pin_difference(struct clr_reducer *reducer)
{
    const struct clr_difference_message *first = clr_verdict_first(&reducer->failure);
    const struct clr_difference_message *again = clr_reducer_culprit(reducer, &reducer->verdict);

    reducer->keeps_element = again && *first->type && again->index == first->index &&
                             strcmp(again->recorded, first->recorded) == 0;
    reducer->keeps_value = reducer->keeps_element && strcmp(again->value, first->value) == 0;
}

static int reload(struct clr_reducer *reducer, struct clr_error *err)
{
    clr_editable_clear(&reducer->editable);
    return clr_editable_load(&reducer->editable, reducer->best, err);
}

static int start_result_check(struct clr_reducer *reducer, struct clr_error *err)
{
    struct clr_comparison *comparison = reducer->comparison;
    struct clr_result_check *check = &reducer->check;
    struct clr_job_message job =
        clr_comparison_job(comparison, CLR_BASELINE, NULL, CLR_COMPARE_DIGEST);
    bool compares = reducer->request->test ? comparison->baseline && comparison->candidate
                                           : reducer->failure.status == CLR_VERDICT_DIFFERS &&
                                                 !*reducer->failure.message;

    check->workspace = &reducer->workspace;
    if (comparison->baseline || reducer->request->test)
        check->supervisors[CLR_RIGHT_DRIVER] = reducer->workspace.supervisor;
    if (compares && !(check->supervisors[CLR_WRONG_DRIVER] =
                          clr_comparison_open(comparison, CLR_CANDIDATE, reducer->best, err)))
        return -1;
    return reload(reducer, err) < 0 ||
                   clr_tolerances_parse(CLR_TOLERANCES_OF(&job), &check->tolerances, err) < 0
               ? -1
               : clr_result_check_start(check, &reducer->editable, err);
}

static void run_passes(struct clr_reducer *reducer, struct clr_reduction *reduction)
{
    static void (*const passes[])(struct clr_reducer *) = {clr_reduce_commands, clr_reduce_sources,
                                                           clr_reduce_ranges, clr_reduce_buffers,
                                                           clr_reduce_data};
    struct clr_error err;

    if (!try_scrubbed(reducer, reducer->request->trace, reduction->kept)) {
        if (!clr_reducer_is_over(reducer))
            clr_error_set(
                &reducer->fatal, CLR_FAILED,
                "the failure does not come again; one that depends on timing cannot be reduced");
        return;
    }
    if (!reducer->request->test)
        pin_difference(reducer);
    clr_reduce_launches(reducer);
    if (!clr_reducer_is_over(reducer) && start_result_check(reducer, &err) < 0)
        reducer->fatal = err;
    clr_reducer_try_edit(reducer);
    for (size_t i = 0; i < CLR_COUNT(passes) && !clr_reducer_is_over(reducer); i++)
        passes[i](reducer);
    /* Padding that some kernel needed may have lost that kernel. */
    if (reduction->kept->len && !clr_reducer_is_over(reducer))
        try_scrubbed(reducer, reducer->best, reduction->kept);
    reduction->has_reference = reducer->check.supervisors[CLR_RIGHT_DRIVER];
    reduction->is_in_bounds = reducer->check.is_in_bounds;
}

/* The tries do not repeat their replays, so only this verdict tells which culprits are unstable. */
static void confirm_best(struct clr_reducer *reducer)
{
    struct clr_verdict verdict;
    struct clr_error err = {0};
    bool holds = clr_compare_trace(reducer->comparison, reducer->best, &verdict, &err) == 0;

    clr_reducer_note_error(reducer, &err);
    clr_verdict_clear(holds ? &reducer->verdict : &verdict);
    if (holds)
        reducer->verdict = verdict;
}

static int conclude(struct clr_reducer *reducer, struct clr_reduction *reduction,
                    struct clr_error *err)
{
    const char *output = reducer->request->output;
    struct clr_verdict *verdict = reducer->verdict.texts ? &reducer->verdict : &reducer->failure;

    if ((!reducer->is_delivered && clr_workspace_deliver(reducer->best, output, err) < 0) ||
        reload(reducer, err) < 0)
        return -1;
    if (reducer->fatal.code && reducer->fatal.code != OUT_OF_TIME)
        return clr_fail(err, reducer->fatal.code, "%s; %s has the best trace so far",
                        reducer->fatal.message, output);
    clr_list_remaining_data(&reducer->editable, reduction->remains);
    reduction->launches = reducer->editable.launches;
    reduction->tries = reducer->tries;
    if (verdict->texts)
        verdict->trace = clr_verdict_keep(verdict, output);
    reduction->verdict = *verdict;
    *verdict = (struct clr_verdict){0};
    return 0;
}

/* If it is the baseline that fails, the candidate is the driver that is right. */
static void move_to_candidate(struct clr_reducer *reducer)
{
    struct clr_session_options options =
        options_for(reducer->comparison, reducer->comparison->candidate);
    struct clr_error err;

    if (clr_workspace_choose(&reducer->workspace, &options, reducer->request->trace, &err) < 0)
        reducer->fatal = err;
}

static int reduce(struct clr_reducer *reducer, struct clr_reduction *reduction,
                  struct clr_error *err)
{
    unsigned stability_runs = reducer->comparison->stability_runs;

    if (start(reducer, reduction, err) < 0)
        return -1;
    if (reducer->failure.on_baseline)
        move_to_candidate(reducer);
    /* Repeats are only worth their time if they are what tells the failure from a race. */
    if (!reducer->failure.has_varied)
        reducer->comparison->stability_runs = 0;
    if (!clr_reducer_is_over(reducer))
        run_passes(reducer, reduction);
    reducer->comparison->stability_runs = stability_runs;
    reduction->out_of_time = clr_reducer_is_over(reducer);
    if (!reduction->out_of_time && reducer->verdict.status == CLR_VERDICT_DIFFERS)
        confirm_best(reducer);
    return conclude(reducer, reduction, err);
}

int clr_reduce(struct clr_comparison *comparison, const struct clr_reduction_request *request,
               struct clr_reduction *reduction, struct clr_error *err)
{
    struct clr_reducer reducer = {.request = request, .comparison = comparison};
    int status;

    *reduction = (struct clr_reduction){.remains = g_ptr_array_new_with_free_func(g_free),
                                        .kept = g_ptr_array_new_with_free_func(g_free)};
    if (request->seconds > 0)
        comparison->options.deadline =
            g_get_monotonic_time() + (gint64)(MIN(request->seconds, 1e9) * G_USEC_PER_SEC);
    status = reduce(&reducer, reduction, err);
    clr_result_check_clear(&reducer.check);
    clr_editable_clear(&reducer.editable);
    clr_verdict_clear(&reducer.failure);
    clr_verdict_clear(&reducer.verdict);
    clr_workspace_close(&reducer.workspace);
    g_free(reducer.best);
    return status;
}

void clr_reduction_clear(struct clr_reduction *reduction)
{
    clr_verdict_clear(&reduction->verdict);
    g_ptr_array_unref(reduction->remains);
    g_ptr_array_unref(reduction->kept);
}
