/* Makes a trace as small as it can, while it fails in the same way. */
#include "report/reduction_report.h"
#include "tools/reduce/reducer.h"
#include "tools/scrub/scrub.h"

#include <signal.h>

enum { OUT_OF_TIME = CLR_SIGNALLED + SIGALRM, DEFAULT_SECONDS = 600 };

/* A trace whose failure is not confirmed is not worth a file that is there already. */
static int stop_unconfirmed(const char *whole, const char *output, struct clr_error *err)
{
    struct clr_error ignored;
    bool is_written = whole && !g_file_test(output, G_FILE_TEST_EXISTS) &&
                      clr_workspace_deliver(whole, output, &ignored) == 0;
    const char *fate = is_written ? "has the whole trace" : "is not written";
    g_autofree char *signal = g_strdup(err->message);

    if (err->code != OUT_OF_TIME)
        return clr_fail(err, err->code, "%s before the failure was confirmed, and %s %s", signal,
                        output, fate);
    clr_error_set(err, CLR_CANNOT_RUN,
                  "the time was up before the failure was confirmed, and %s %s; raise --time-limit",
                  output, fate);
    return clr_because(err, CLR_CAUSE_LIMIT);
}

/* The whole trace is made fit to share first, so that it can be delivered once it is seen to fail.
 */
static int start(struct clr_reducer *reducer, struct clr_error *err)
{
    struct clr_workspace *workspace = &reducer->workspace;
    struct clr_session_options options = clr_comparison_options(
        reducer->comparison, reducer->comparison->baseline ? CLR_BASELINE : CLR_CANDIDATE);
    g_autofree char *whole = NULL;

    if (clr_workspace_open(workspace, &options, reducer->trace, true, err) < 0 ||
        clr_editable_load(&reducer->editable, reducer->trace, err) < 0 ||
        !(whole = clr_scrub(workspace, reducer->trace, CLR_SCRUB_UNCHECKED, reducer->kept, err)) ||
        clr_failure_find(&reducer->failure, reducer->trace, err) < 0)
        return clr_was_stopped(err) ? stop_unconfirmed(whole, reducer->output, err) : -1;
    clr_reducer_set_best(reducer, g_steal_pointer(&whole));
    /* If it is the baseline that fails, the candidate is the driver that is right. */
    options = clr_comparison_options(reducer->comparison, CLR_CANDIDATE);
    if (reducer->failure.first.on_baseline &&
        clr_workspace_choose(workspace, &options, reducer->trace, err) < 0)
        reducer->fatal = *err;
    return 0;
}

/* Returns whether a scrubbed copy of the trace still fails. */
static bool try_scrubbed(struct clr_reducer *reducer, const char *trace)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    struct clr_error err;
    char *copy = clr_scrub(&reducer->workspace, trace, CLR_SCRUB_CHECKED, kept, &err);

    if (!copy)
        reducer->fatal = err;
    if (!clr_reducer_try(reducer, copy))
        return false;
    g_ptr_array_set_size(reducer->kept, 0);
    g_ptr_array_extend_and_steal(reducer->kept, g_steal_pointer(&kept));
    return true;
}

static int start_result_check(struct clr_reducer *reducer, struct clr_error *err)
{
    struct clr_comparison *comparison = reducer->comparison;
    struct clr_result_check *check = &reducer->check;
    const struct clr_failure *failure = &reducer->failure;
    struct clr_message request =
        clr_comparison_request(comparison, CLR_BASELINE, CLR_COMPARE_DIGEST);
    bool compares = failure->test ? comparison->baseline && comparison->call->session.device
                                  : clr_verdict_has_wrong_values(&failure->first);

    clr_result_check_clear(check);
    *check = (struct clr_result_check){.workspace = &reducer->workspace};
    if (comparison->baseline || failure->test)
        check->sessions[CLR_RIGHT_DRIVER] = reducer->workspace.session;
    if (compares && !(check->sessions[CLR_WRONG_DRIVER] =
                          clr_comparison_open(comparison, CLR_CANDIDATE, reducer->trace, err)))
        return -1;
    if (clr_editable_load(&reducer->editable, reducer->best, err) < 0 ||
        clr_tolerances_parse(CLR_TOLERANCES_OF(&request.compare), &check->tolerances, err) < 0)
        return -1;
    return clr_result_check_start(check, &reducer->editable, err);
}

/* A driver keeps its worker from try to try if the result check has it run each one in bounds. */
static void run_edits(struct clr_reducer *reducer)
{
    static void (*const passes[])(struct clr_reducer *) = {clr_drop_commands, clr_prune_sources,
                                                           clr_shrink_ranges, clr_shrink_buffers,
                                                           clr_zero_uploads};
    bool *keeps_worker = reducer->comparison->keeps_worker;

    if (reducer->check.is_in_bounds && reducer->comparison->skips_repeats) {
        keeps_worker[CLR_BASELINE] = !reducer->failure.first.on_baseline;
        keeps_worker[CLR_CANDIDATE] = reducer->check.sessions[CLR_WRONG_DRIVER];
    }
    clr_reducer_try_edit(reducer);
    for (size_t i = 0; i < CLR_COUNT(passes) && !clr_reducer_is_over(reducer); i++)
        passes[i](reducer);
    keeps_worker[CLR_BASELINE] = keeps_worker[CLR_CANDIDATE] = false;
}

/* Starts from the whole trace, which must be the editable one. */
static void run_passes(struct clr_reducer *reducer)
{
    struct clr_error err;

    if (clr_reducer_is_over(reducer) || !try_scrubbed(reducer, reducer->trace)) {
        if (!clr_reducer_is_over(reducer))
            clr_error_set(
                &reducer->fatal, CLR_FAILED,
                "the failure does not come again; one that depends on timing cannot be reduced");
        return;
    }
    clr_failure_pin_difference(&reducer->failure);
    clr_cut_launches(reducer);
    if (!clr_reducer_is_over(reducer) && start_result_check(reducer, &err) < 0)
        reducer->fatal = err;
    run_edits(reducer);
    /* Padding that some kernel needed may have lost that kernel. */
    if (reducer->kept->len && !clr_reducer_is_over(reducer))
        try_scrubbed(reducer, reducer->best);
}

/* Quick tries take each difference as it first shows, on workers that have run other tries. So the
 * best trace gets a whole comparison, on fresh ones. Returns false if that has another verdict. */
static bool reduce_quickly(struct clr_reducer *reducer)
{
    struct clr_error err = {0};
    bool holds;

    reducer->comparison->skips_repeats = true;
    run_passes(reducer);
    reducer->comparison->skips_repeats = false;
    if (clr_reducer_is_over(reducer) || reducer->failure.first.status != CLR_VERDICT_DIFFERS)
        return true;
    holds = clr_failure_recurs(&reducer->failure, reducer->best, &err);
    clr_reducer_note_error(reducer, &err);
    return holds;
}

static int conclude(struct clr_reducer *reducer, uint64_t launches_before,
                    struct clr_tool_result *result, struct clr_error *err)
{
    struct clr_failure *failure = &reducer->failure;
    struct clr_verdict *verdict = failure->latest.texts ? &failure->latest : &failure->first;
    g_autoptr(GPtrArray) remaining = NULL;

    if ((!reducer->is_delivered &&
         clr_workspace_deliver(reducer->best, reducer->output, err) < 0) ||
        clr_editable_load(&reducer->editable, reducer->best, err) < 0)
        return -1;
    if (reducer->fatal.code && reducer->fatal.code != OUT_OF_TIME)
        return clr_fail(err, reducer->fatal.code, "%s; %s has the best trace so far",
                        reducer->fatal.message, reducer->output);
    remaining = clr_list_remaining_data(&reducer->editable);
    verdict->trace = reducer->output;
    clr_report_reduction(
        result, &(struct clr_reduction){.output = reducer->output,
                                        .verdict = failure->test ? NULL : verdict,
                                        .launches_before = launches_before,
                                        .launches = reducer->editable.launches,
                                        .tries = reducer->tries,
                                        .out_of_time = clr_reducer_is_over(reducer),
                                        .has_reference = reducer->check.sessions[CLR_RIGHT_DRIVER],
                                        .is_in_bounds = reducer->check.is_in_bounds,
                                        .remaining = remaining});
    return 0;
}

static int reduce(struct clr_reducer *reducer, struct clr_tool_result *result,
                  struct clr_error *err)
{
    uint64_t launches_before;

    if (start(reducer, err) < 0)
        return -1;
    launches_before = reducer->editable.launches;
    /* Where anything varies, only the repeats of each try tell the failure from a race. */
    if (reducer->failure.first.has_varied || !reduce_quickly(reducer)) {
        if (clr_editable_load(&reducer->editable, reducer->trace, err) < 0)
            return -1;
        run_passes(reducer);
    }
    return conclude(reducer, launches_before, result, err);
}

int clr_reduce(struct clr_tool_call *call, const struct clr_reduce_options *options,
               struct clr_error *err)
{
    double seconds = options->time_limit == 0 ? DEFAULT_SECONDS : MIN(options->time_limit, 1e9);
    struct clr_comparison comparison = {.call = call, .baseline = options->baseline};
    struct clr_reducer reducer = {.trace = call->trace,
                                  .output = options->output,
                                  .comparison = &comparison,
                                  .failure = {.test = options->test,
                                              .workspace = &reducer.workspace,
                                              .comparison = &comparison},
                                  .kept = call->result.notes};
    int status;

    call->session.confinement.origin = call->trace;
    if (seconds > 0)
        call->session.deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    status = reduce(&reducer, &call->result, err);
    clr_result_check_clear(&reducer.check);
    clr_editable_clear(&reducer.editable);
    clr_failure_clear(&reducer.failure);
    clr_workspace_close(&reducer.workspace);
    clr_comparison_clear(&comparison);
    g_free(reducer.best);
    return status;
}
