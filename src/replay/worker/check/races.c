/* The rule about commands with no order between them.
 *
 * Each conflict is tried in the other order, which the program allows too. It is a race if an
 * output changes, or if both commands are seen to use one byte: a launch, by changing it. */
#include "graph/access.h"
#include "replay/worker/check/conflicts.h"
#include "replay/worker/check/rules.h"
#include "replay/worker/check/trial.h"

static const char fix[] = "give the later command the earlier one's event to wait for, or put "
                          "both into one in-order queue, or call clFinish between them";

struct experiment {
    const struct clr_conflict *conflict;
    struct clr_event *gate;   /* This user event holds the first command back. */
    struct clr_spans used[2]; /* These are by party. */

    /* While a launch of the conflict runs, these are the memory that it may change, as it was. */
    struct clr_memory *root;
    unsigned char *before;
};

static bool is_party(const struct clr_op *op, const struct clr_party *party)
{
    struct clr_access access;

    if (op->record != party->record || op->kind != party->kind)
        return false;
    /* One unmap can give several uploads. */
    CLR_EACH_ACCESS (op, access)
        if (clr_span_covers(access.span, party->span))
            return true;
    return false;
}

/* Holds the first party back until the second has been issued. */
static int reorder(void *context, const struct clr_op *op, struct clr_sink next,
                   struct clr_error *err)
{
    const struct experiment *experiment = context;
    const struct clr_party *parties = experiment->conflict->parties;
    bool is_swapped = parties[0].record > parties[1].record;
    struct clr_op gate = {
        .kind = CLR_OP_USER_EVENT, .record = op->record, .event = experiment->gate};
    g_autofree struct clr_event **waits = NULL;
    struct clr_op held = *op;

    if (is_party(op, &parties[is_swapped ? 1 : 0])) {
        waits = g_new(struct clr_event *, op->wait_count + 1);
        for (size_t i = 0; i < op->wait_count; i++)
            waits[i] = op->waits[i];
        waits[held.wait_count++] = experiment->gate;
        held.waits = waits;
        if (next.take(next.context, &gate, err) < 0)
            return -1;
    }
    if (next.take(next.context, &held, err) < 0)
        return -1;
    gate.kind = CLR_OP_SET_EVENT;
    return is_party(op, &parties[is_swapped ? 0 : 1]) ? next.take(next.context, &gate, err) : 0;
}

static size_t side_of(const struct experiment *experiment, const struct clr_op *op)
{
    return is_party(op, &experiment->conflict->parties[1]) ? 1 : 0;
}

static int before_op(struct clr_trial *trial, const struct clr_op *op, struct clr_error *err)
{
    struct experiment *experiment = trial->context;
    const struct clr_conflict *conflict = experiment->conflict;
    size_t side = side_of(experiment, op);
    const struct clr_party *party = &conflict->parties[side];
    struct clr_access access;

    if (!is_party(op, party))
        return 0;
    if (party->exact)
        clr_spans_add(&experiment->used[side], party->span);
    CLR_EACH_ACCESS (op, access) {
        if (!party->exact && party->writes && conflict->root &&
            access.root->object.id == conflict->root) {
            experiment->root = access.root;
            experiment->before = clr_executor_fetch(trial->executor, access.root, err);
            return experiment->before ? 0 : -1;
        }
    }
    return 0;
}

static int find_changes(struct clr_trial *trial, const struct clr_op *op, struct clr_error *err)
{
    struct experiment *experiment = trial->context;
    g_autofree unsigned char *before = g_steal_pointer(&experiment->before);
    g_autofree unsigned char *after =
        before ? clr_executor_fetch(trial->executor, experiment->root, err) : NULL;

    for (size_t i = 0; after && i < experiment->root->size; i++)
        if (before[i] != after[i])
            clr_spans_add(&experiment->used[side_of(experiment, op)], (struct clr_span){i, i + 1});
    return before && !after ? -1 : 0;
}

static bool overlap(const struct clr_spans *one, const struct clr_spans *other)
{
    for (guint i = 0; one->items && i < one->items->len; i++)
        if (clr_spans_touch(other, g_array_index(one->items, struct clr_span, i)))
            return true;
    return false;
}

/* Else another allocation that the two share is the cause of any change. */
static bool was_written(const struct experiment *experiment)
{
    const struct clr_conflict *conflict = experiment->conflict;

    return !conflict->root || (conflict->parties[0].writes && experiment->used[0].items) ||
           (conflict->parties[1].writes && experiment->used[1].items);
}

static char *describe(const struct clr_party *party)
{
    if (party->kernel)
        return g_strdup_printf("kernel %s (record %zu)", party->kernel, party->record);
    return g_strdup_printf("%s (record %zu)", clr_op_name(party->kind), party->record);
}

static void report(struct clr_inspection *inspection, const struct clr_conflict *conflict,
                   const char *evidence, bool provisional)
{
    const struct clr_party *launch = &conflict->parties[conflict->parties[1].kernel ? 1 : 0];
    g_autofree char *first = describe(&conflict->parties[0]);
    g_autofree char *second = describe(&conflict->parties[1]);

    clr_report_finding(inspection,
                       (struct clr_site){.rule = "unsynchronized",
                                         .kernel = launch->kernel,
                                         .argument = launch->argument,
                                         .provisional = provisional},
                       fix, "nothing orders %s and %s, which share memory; %s", first, second,
                       evidence);
}

static int try_conflict(struct clr_trial *baseline, const struct clr_conflict *conflict,
                        struct clr_error *err)
{
    struct clr_inspection *inspection = baseline->inspection;
    struct experiment experiment = {.conflict = conflict,
                                    .gate = clr_object_new(CLR_OBJECT_EVENT, 0)};
    struct clr_trial trial = {.inspection = inspection,
                              .filter = {.pass = reorder, .context = &experiment},
                              .before = before_op,
                              .after = find_changes,
                              .context = &experiment};
    struct clr_trial repeat = {.inspection = inspection};
    size_t output;
    g_autofree char *evidence = NULL;
    int status;

    report(inspection, conflict, "the replay does not end well in the other order", true);
    status = clr_trial_run(&trial, err);
    if (status == 0)
        clr_withdraw_finding();
    if (status == 0 && clr_trials_differ(baseline, &trial, NULL) &&
        (status = clr_trial_run(&repeat, err)) == 0)
        clr_trial_forget_unstable(baseline, &repeat);
    if (status == 0 && clr_trials_differ(baseline, &trial, &output) && was_written(&experiment))
        evidence = g_strdup_printf("in the other order, read%zu changes", output);
    else if (status == 0 && overlap(&experiment.used[0], &experiment.used[1]))
        evidence = g_strdup("one writes bytes that the other uses");
    if (evidence)
        report(inspection, conflict, evidence, false);
    clr_spans_clear(&experiment.used[0]);
    clr_spans_clear(&experiment.used[1]);
    clr_unref(experiment.gate);
    g_free(experiment.before);
    clr_trial_clear(&trial);
    clr_trial_clear(&repeat);
    return status;
}

int clr_inspect_races(struct clr_inspection *inspection, struct clr_error *err)
{
    g_autoptr(GArray) conflicts = g_array_new(false, false, sizeof(struct clr_conflict));
    struct clr_trial baseline = {.inspection = inspection};
    int status = clr_find_conflicts(inspection, conflicts, err);

    if (status == 0 && conflicts->len && inspection->summary->window.kernel)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "a trace of some launches may lack what orders them; record all");
    if (status == 0 && conflicts->len)
        status = clr_trial_run(&baseline, err);
    for (guint i = 0; i < conflicts->len && status == 0; i++)
        status = try_conflict(&baseline, &g_array_index(conflicts, struct clr_conflict, i), err);
    clr_trial_clear(&baseline);
    return status;
}
