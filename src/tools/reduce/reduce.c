/* Makes a trace as small as it can, while it fails in the same way. */
#include "graph/calls/survey.h"
#include "tools/compare/sides.h"
#include "tools/reduce/call_reducer.h"
#include "tools/reduce/cvise/cvise.h"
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
static int start(struct clr_reducer *reducer, const char *trusted, struct clr_error *err)
{
    struct clr_workspace *workspace = &reducer->workspace;
    struct clr_session_options options = clr_comparison_options(
        reducer->comparison, reducer->comparison->baseline ? CLR_BASELINE : CLR_CANDIDATE);
    g_autofree char *whole = NULL;

    if (clr_workspace_open(workspace, &options, reducer->trace, true, err) < 0 ||
        clr_judges_open(&reducer->judges, &reducer->comparison->call->session, trusted,
                        reducer->trace, err) < 0 ||
        !(whole = clr_scrub(workspace, reducer->trace, CLR_SCRUB_UNCHECKED, reducer->kept, err)) ||
        clr_failure_find(&reducer->failure, reducer->trace,
                         clr_trace_has_calls(workspace->reader) ? CLR_CHANCES : 1, err) < 0)
        return clr_was_stopped(err) ? stop_unconfirmed(whole, reducer->output, err) : -1;
    clr_reducer_set_best(reducer, g_steal_pointer(&whole));
    /* Each patch has matched the whole trace, and a try may well drop all that it has changed. */
    reducer->patches.call->skips_idle_patches = true;
    /* If it is the baseline that fails, the candidate is the driver that is right. */
    options = clr_comparison_options(reducer->comparison, CLR_CANDIDATE);
    if (reducer->failure.first.on_baseline &&
        clr_workspace_choose(workspace, &options, reducer->trace, err) < 0)
        reducer->fatal = *err;
    return 0;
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
    if (clr_tolerances_parse(CLR_TOLERANCES_OF(&request.compare), &check->tolerances, err) < 0)
        return -1;
    clr_aim_at_edit(&reducer->patches, &reducer->editable);
    return clr_result_check_start(check, &reducer->editable, err);
}

/* Checks the editable trace as it is now, and makes the edits, up to a NULL. A driver keeps its
 * worker from try to try if the result check has it run each one in bounds. */
static void run_edits(struct clr_reducer *reducer, void (*const *passes)(struct clr_reducer *))
{
    bool *keeps_worker = reducer->comparison->keeps_worker;
    struct clr_error err;

    if (!clr_reducer_is_over(reducer) && start_result_check(reducer, &err) < 0)
        reducer->fatal = err;
    if (reducer->comparison->skips_repeats) {
        keeps_worker[CLR_BASELINE] =
            reducer->check.is_in_bounds && !reducer->failure.first.on_baseline;
        keeps_worker[CLR_CANDIDATE] =
            reducer->check.is_in_bounds && reducer->check.sessions[CLR_WRONG_DRIVER];
    }
    clr_reducer_try_edit(reducer);
    for (; *passes && !clr_reducer_is_over(reducer); passes++)
        (*passes)(reducer);
}

/* The kernels come after the data, as they may take all the time that is left. The judges come
 * after the ranges, as Oclgrind is slow, and before the data, whose zeros could make a race. */
static void edit_trace(struct clr_reducer *reducer)
{
    static void (*const first[])(struct clr_reducer *) = {clr_drop_commands,
                                                          clr_prune_sources,
                                                          clr_shrink_ranges,
                                                          clr_engage_judges,
                                                          clr_shrink_buffers,
                                                          clr_zero_uploads,
                                                          NULL};
    static void (*const second[])(struct clr_reducer *) = {
        clr_drop_commands, clr_shrink_ranges, clr_shrink_buffers, clr_zero_uploads, NULL};
    bool *keeps_worker = reducer->comparison->keeps_worker;

    run_edits(reducer, first);
    if (clr_shrink_kernels(reducer))
        run_edits(reducer, second);
    clr_judges_dismiss(&reducer->judges);
    keeps_worker[CLR_BASELINE] = keeps_worker[CLR_CANDIDATE] = false;
}

/* Starts from the whole trace, which must be the editable one. */
static void run_passes(struct clr_reducer *reducer)
{
    struct clr_error err;

    if (clr_reducer_is_over(reducer) || !clr_reducer_try_scrubbed(reducer, reducer->trace)) {
        clr_reducer_give_up(reducer);
        return;
    }
    clr_failure_pin_difference(&reducer->failure);
    clr_cut_launches(reducer);
    if (!clr_reducer_is_over(reducer) &&
        clr_editable_load(&reducer->editable, reducer->best, &err) < 0)
        reducer->fatal = err;
    edit_trace(reducer);
    /* Padding that some kernel needed may have lost that kernel. */
    if (reducer->kept->len && !clr_reducer_is_over(reducer))
        clr_reducer_try_scrubbed(reducer, reducer->best);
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

static int reduce_commands(struct clr_reducer *reducer, struct clr_reduction *reduction,
                           struct clr_error *err)
{
    if (clr_editable_load(&reducer->editable, reducer->trace, err) < 0)
        return -1;
    reduction->launches_before = reducer->editable.launches;
    reduction->lines_before = clr_editable_lines(&reducer->editable);
    /* Where anything varies, only the repeats of each try tell the failure from a race. */
    if (reducer->failure.first.has_varied || !reduce_quickly(reducer)) {
        if (clr_editable_load(&reducer->editable, reducer->trace, err) < 0)
            return -1;
        run_passes(reducer);
    }
    if (clr_editable_load(&reducer->editable, reducer->best, err) < 0)
        return -1;
    reduction->launches = reducer->editable.launches;
    reduction->lines = clr_editable_lines(&reducer->editable);
    reduction->has_reference = reducer->check.sessions[CLR_RIGHT_DRIVER];
    reduction->is_in_bounds = reducer->check.is_in_bounds;
    return 0;
}

static int count_calls(const char *path, uint64_t *calls, uint64_t *launches, struct clr_error *err)
{
    struct clr_call_trace trace = {0};
    int status = clr_call_trace_load(&trace, path, err);

    if (status == 0) {
        struct clr_call_census census = clr_count_calls(&trace);

        *calls = census.calls;
        *launches = census.launches;
    }
    clr_call_trace_clear(&trace);
    return status;
}

/* The tries have short timeouts and no repeats, so the last one is the user's own comparison. It
 * also clears any padding that has lost the kernel that needed it. */
static int reduce_calls(struct clr_reducer *reducer, struct clr_reduction *reduction,
                        struct clr_error *err)
{
    if (count_calls(reducer->best, &reduction->calls_before, &reduction->launches_before, err) < 0)
        return -1;
    clr_reduce_calls(reducer, reduction);
    clr_confirm_calls(reducer, reducer->best);
    return count_calls(reducer->best, &reduction->calls, &reduction->launches, err);
}

/* A failure that shows without the program's own calls is reduced without them, which goes much
 * further. `copy` then becomes the trace to reduce. */
static int choose_trace(struct clr_reducer *reducer, const char *copy,
                        struct clr_reduction *reduction, struct clr_error *err)
{
    const struct clr_tool_call *call = reducer->comparison->call;
    struct clr_error stop = {0};

    if (!clr_trace_has_calls(reducer->workspace.reader))
        return 0;
    if (clr_copy_trace(reducer->trace, copy, (struct clr_copy_options){.portable = true}, err) < 0)
        return -1;
    if (call->portable || !clr_sides_suit_calls(call)) {
        reducer->trace = copy;
    } else if (clr_failure_is_portable(&reducer->failure, copy, &stop)) {
        reducer->trace = copy;
        for (size_t i = 0; i < CLR_FEATURES; i++)
            reduction->relevance[i] = CLR_DOES_NOT_MATTER;
    } else {
        reducer->failure.of_calls = true;
    }
    clr_reducer_note_error(reducer, &stop);
    return 0;
}

static int conclude(struct clr_reducer *reducer, struct clr_reduction *reduction,
                    struct clr_tool_result *result, struct clr_error *err)
{
    struct clr_failure *failure = &reducer->failure;
    struct clr_verdict *verdict = failure->latest.texts ? &failure->latest : &failure->first;
    g_autoptr(GPtrArray) remaining = NULL;
    g_autofree char *command = NULL;

    if (!reducer->is_delivered && clr_workspace_deliver(reducer->best, reducer->output, err) < 0)
        return -1;
    if (reducer->fatal.code && reducer->fatal.code != OUT_OF_TIME)
        return clr_fail(err, reducer->fatal.code, "%s; %s has the best trace so far",
                        reducer->fatal.message, reducer->output);
    remaining = clr_list_remaining_data(reducer->best, err);
    if (!remaining)
        return -1;
    if (!failure->test && !clr_sides_are_plain(reducer->comparison->call)) {
        clr_aim_at_result(&reducer->patches, reducer->best, reducer->workspace.probes);
        command = clr_comparison_command(reducer->comparison, reducer->output);
    }
    reduction->command = command;
    verdict->trace = reducer->output;
    reduction->verdict = failure->test ? NULL : verdict;
    reduction->tries = reducer->tries;
    reduction->out_of_time = clr_reducer_is_over(reducer);
    reduction->remaining = remaining;
    clr_report_reduction(result, reduction);
    return 0;
}

static int reduce(struct clr_reducer *reducer, const char *trusted, struct clr_tool_result *result,
                  struct clr_error *err)
{
    struct clr_reduction reduction = {.output = reducer->output, .shrinking = &reducer->shrinking};
    g_autofree char *copy = NULL;

    if (start(reducer, trusted, err) < 0)
        return -1;
    copy = clr_workspace_path(&reducer->workspace);
    if (choose_trace(reducer, copy, &reduction, err) < 0 ||
        (reducer->failure.of_calls ? reduce_calls : reduce_commands)(reducer, &reduction, err) < 0)
        return -1;
    return conclude(reducer, &reduction, result, err);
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
                                  .keeps_kernels = options->keep_kernels,
                                  .judges = {.workspace = &reducer.workspace},
                                  .kept = call->result.notes};
    int status;

    reducer.cvise = clr_find_cvise();
    clr_side_patches_init(&reducer.patches, call);
    call->session.confinement.origin = call->trace;
    if (seconds > 0)
        call->session.deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    status = reduce(&reducer, options->trusted, &call->result, err);
    clr_judges_close(&reducer.judges);
    clr_result_check_clear(&reducer.check);
    clr_editable_clear(&reducer.editable);
    clr_failure_clear(&reducer.failure);
    clr_workspace_close(&reducer.workspace);
    clr_comparison_clear(&comparison);
    clr_side_patches_clear(&reducer.patches);
    g_free(reducer.shrinking.obstacle);
    g_free(reducer.cvise);
    g_free(reducer.best);
    return status;
}
