/* Sets up the drivers for the tries at a trace's calls. Each driver is held against what the trace
 * itself expects, so that `run` and an exported program show the failure too. */
#include "tools/compare/compare_trace.h"
#include "tools/reduce/call_reducer.h"

#include "base/clock.h"

/* A try counts as hung after this many times as long as the whole trace took, and a margin. */
enum { PATIENCE = 4, LEAST_SECONDS = 1 };

/* One driver against the recording. It must not move. */
struct side {
    struct clr_tool_call call;
    struct clr_comparison comparison;
};

static void open_side(struct side *side, const struct clr_comparison *given,
                      enum clr_comparison_role role)
{
    side->call = *given->call;
    side->call.session = clr_comparison_options(given, role);
    side->call.patches = *side->call.session.patches;
    side->call.baseline_patches = side->call.baseline_variables = (struct clr_texts){0};
    side->call.session.notes = (struct clr_notes){0};
    side->comparison = (struct clr_comparison){.call = &side->call,
                                               .skips_repeats = true,
                                               .takes_first_fault = true,
                                               .skips_idle_programs = given->skips_idle_programs};
}

/* A session keeps the timeout that it was opened with, so this closes them. */
static void hurry(struct side *side, double seconds)
{
    double *timeout = &side->call.session.timeout;
    double shorter = LEAST_SECONDS + PATIENCE * seconds;

    if (*timeout <= 0 || shorter < *timeout) {
        *timeout = shorter;
        side->call.session.is_default_timeout = false;
    }
    clr_comparison_clear(&side->comparison);
}

/* Replays the whole trace, and returns how long that took. */
static double replay(struct clr_reducer *reducer, struct side *side, struct clr_verdict *verdict)
{
    gint64 start = g_get_monotonic_time();
    struct clr_error err;

    clr_verdict_clear(verdict);
    if (clr_compare_trace(&side->comparison, reducer->trace, verdict, &err) < 0 &&
        !reducer->fatal.code)
        reducer->fatal = err;
    return clr_seconds_since(start);
}

/* Returns a copy of the whole trace that checks some output, or NULL. */
static char *with_check(struct clr_reducer *reducer, struct clr_error *err)
{
    char *path = clr_workspace_path(&reducer->workspace);
    struct clr_call_trace trace = {0};

    if (clr_call_trace_load(&trace, reducer->trace, err) < 0 ||
        clr_call_trace_write(&trace, (bool[CLR_FEATURES]){false}, path, err) < 0)
        g_clear_pointer(&path, clr_workspace_discard);
    clr_call_trace_clear(&trace);
    return path;
}

/* Returns the time that the right driver takes, or 0 if none is given. A trace that expects other
 * outputs or none has to be written anew first. *fresh is then the whole trace. */
static double start_right_side(struct clr_reducer *reducer, struct side *right, char **fresh)
{
    struct clr_verdict verdict = {0};
    struct clr_error err = {0};
    double seconds;

    /* A trace cannot be held against a patched replay, which has every right to differ. */
    if (!reducer->comparison->baseline || right->call.patches.count)
        return 0;
    seconds = replay(reducer, right, &verdict);
    if (clr_verdict_has_wrong_values(&verdict))
        *fresh = clr_refresh_outputs(&reducer->workspace, &right->comparison, reducer->trace, &err);
    else if (verdict.status == CLR_VERDICT_INCONCLUSIVE)
        *fresh = with_check(reducer, &err);
    if (*fresh) {
        reducer->trace = *fresh;
        seconds = replay(reducer, right, &verdict);
    }
    clr_reducer_note_error(reducer, &err);
    hurry(right, seconds);
    if (verdict.status == CLR_VERDICT_SAME)
        reducer->failure.reference = &right->comparison;
    clr_verdict_clear(&verdict);
    return seconds;
}

/* Gives the tries their first verdict, which is to have the status that the user's has. */
static double find_again(struct clr_reducer *reducer, struct side *wrong,
                         enum clr_verdict_status status)
{
    double seconds = replay(reducer, wrong, &reducer->failure.first);

    for (unsigned i = 1; i < CLR_CHANCES && reducer->failure.first.status != status &&
                         !clr_reducer_is_over(reducer);
         i++)
        seconds = replay(reducer, wrong, &reducer->failure.first);
    return seconds;
}

/* Where the trace does not expect what the right driver gives, or the failure shows only between
 * the drivers, the tries compare those as the user did. */
static void start_wrong_side(struct clr_reducer *reducer, struct side *wrong,
                             const struct clr_verdict *given, double right_seconds)
{
    struct clr_failure *failure = &reducer->failure;
    const char *baseline = reducer->comparison->baseline;
    bool is_hang = given->status == CLR_VERDICT_HUNG;
    bool is_alone = !baseline || (failure->reference && !wrong->call.patches.count);
    double seconds = 0;

    if (is_hang && right_seconds > 0)
        hurry(wrong, right_seconds);
    if (is_alone)
        seconds = find_again(reducer, wrong, given->status);
    if (baseline && (!is_alone || failure->first.status != given->status)) {
        double timeout = wrong->call.session.timeout;

        clr_comparison_clear(&wrong->comparison);
        wrong->call = *reducer->comparison->call;
        wrong->call.session.timeout = timeout;
        wrong->call.session.notes = (struct clr_notes){0};
        wrong->comparison.baseline = baseline;
        seconds = find_again(reducer, wrong, given->status);
    }
    if (!is_hang)
        hurry(wrong, seconds);
}

bool clr_confirm_calls(struct clr_reducer *reducer, const char *trace)
{
    for (unsigned i = 0; i < CLR_CHANCES && !clr_reducer_is_over(reducer); i++)
        if (clr_reducer_try_scrubbed(reducer, trace))
            return true;
    clr_reducer_give_up(reducer);
    return false;
}

/* Padding is cleared first, while the launches that tell its place are still there. */
static void drop_calls(struct clr_reducer *reducer, const struct clr_verdict *given,
                       enum clr_relevance relevance[CLR_FEATURES])
{
    struct clr_failure *failure = &reducer->failure;
    struct clr_call_trace trace = {0};
    struct clr_error err;

    if (!failure->test && failure->first.status != given->status)
        clr_reducer_give_up(reducer);
    if (!clr_confirm_calls(reducer, reducer->trace))
        return;
    clr_failure_pin_difference(failure);
    if (clr_call_trace_load(&trace, reducer->best, &err) < 0)
        reducer->fatal = err;
    else
        clr_drop_calls(reducer, &trace, relevance);
    clr_call_trace_clear(&trace);
}

void clr_reduce_calls(struct clr_reducer *reducer, struct clr_reduction *reduction)
{
    struct clr_failure given = reducer->failure;
    bool on_baseline = given.first.on_baseline;
    const char *trace = reducer->trace;
    char *fresh = NULL;
    struct side right;
    struct side wrong;
    double seconds;

    open_side(&right, reducer->comparison, on_baseline ? CLR_CANDIDATE : CLR_BASELINE);
    open_side(&wrong, reducer->comparison, on_baseline ? CLR_BASELINE : CLR_CANDIDATE);
    reducer->failure = (struct clr_failure){.test = given.test,
                                            .test_status = given.test_status,
                                            .workspace = given.workspace,
                                            .comparison = &wrong.comparison,
                                            .of_calls = true};
    seconds = start_right_side(reducer, &right, &fresh);
    if (!given.test)
        start_wrong_side(reducer, &wrong, &given.first, seconds);
    drop_calls(reducer, &given.first, reduction->relevance);
    reduction->has_reference = reducer->failure.reference;
    clr_failure_clear(&reducer->failure);
    reducer->failure = given;
    reducer->trace = trace;
    clr_workspace_discard(fresh);
    clr_comparison_clear(&right.comparison);
    clr_comparison_clear(&wrong.comparison);
}
