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
    uint64_t gate;            /* the id of a user event that holds the first command back */
    struct clr_spans used[2]; /* by party */
};

static int take_extra(struct clr_trial *trial, struct clr_resolver *resolver,
                      struct clr_record record, struct clr_error *err)
{
    int status = clr_resolver_take(resolver, &record, err);

    trial->inspection->summary.records--;
    return status;
}

static int reorder(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err)
{
    struct clr_trial *trial = context;
    const struct experiment *experiment = trial->context;
    const struct clr_party *parties = experiment->conflict->parties;
    uint64_t number = trial->inspection->summary.records;
    g_autoptr(GArray) waits = NULL;
    struct clr_record held = *record;

    if (number == MIN(parties[0].record, parties[1].record)) {
        waits = g_array_new(false, false, sizeof(uint64_t));
        g_array_append_vals(waits, record->command.waits.items, (guint)record->command.waits.count);
        g_array_append_val(waits, experiment->gate);
        held.command.waits = (struct clr_numbers){waits->len, (void *)waits->data};
        if (take_extra(trial, resolver,
                       (struct clr_record){CLR_USER_EVENT, .user_event = {experiment->gate}},
                       err) < 0)
            return -1;
    }
    if (clr_resolver_take(resolver, &held, err) < 0)
        return -1;
    if (number != MAX(parties[0].record, parties[1].record))
        return 0;
    return take_extra(trial, resolver,
                      (struct clr_record){CLR_SET_EVENT, .set_event = {experiment->gate}}, err);
}

static int run_and_find_changes(struct clr_trial *trial, const struct clr_op *op,
                                struct clr_memory *root, struct clr_spans *changed,
                                struct clr_error *err)
{
    g_autofree unsigned char *before = clr_executor_fetch(trial->executor, root, err);
    g_autofree unsigned char *after = before && clr_trial_execute(trial, op, err) == 0
                                          ? clr_executor_fetch(trial->executor, root, err)
                                          : NULL;

    for (size_t i = 0; after && i < root->size; i++)
        if (before[i] != after[i])
            clr_spans_add(changed, (struct clr_span){i, i + 1});
    return after ? 0 : -1;
}

static int execute(struct clr_trial *trial, const struct clr_op *op, struct clr_error *err)
{
    struct experiment *experiment = trial->context;
    const struct clr_conflict *conflict = experiment->conflict;
    size_t side = op->record == conflict->parties[1].record;
    const struct clr_party *party = &conflict->parties[side];
    struct clr_access access;

    if (op->record != party->record || op->kind != party->kind)
        return clr_trial_execute(trial, op, err);
    if (party->exact)
        clr_spans_add(&experiment->used[side], party->span);
    CLR_EACH_ACCESS (op, access)
        if (!party->exact && party->writes && conflict->root &&
            access.root->object.id == conflict->root)
            return run_and_find_changes(trial, op, access.root, &experiment->used[side], err);
    return clr_trial_execute(trial, op, err);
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
    const struct clr_party *launch = &conflict->parties[conflict->parties[1].kernel != NULL];
    g_autofree char *first = describe(&conflict->parties[0]);
    g_autofree char *second = describe(&conflict->parties[1]);

    clr_report_finding(inspection,
                       (struct clr_site){"unsynchronized", NULL, launch->kernel, launch->argument,
                                         .provisional = provisional},
                       fix, "nothing orders %s and %s, which share memory; %s", first, second,
                       evidence);
}

static int try_conflict(struct clr_trial *baseline, const struct clr_conflict *conflict,
                        uint64_t gate, struct clr_error *err)
{
    struct clr_inspection *inspection = baseline->inspection;
    struct experiment experiment = {conflict, gate};
    struct clr_trial trial = {inspection, 0, execute, reorder, &experiment};
    struct clr_trial repeat = {inspection};
    g_autofree char *evidence = NULL;
    int status;

    report(inspection, conflict, "the replay does not end well in the other order", true);
    status = clr_trial_run(&trial, err);
    if (status == 0)
        clr_withdraw_finding();
    if (status == 0 && clr_trial_difference(baseline, &trial) &&
        (status = clr_trial_run(&repeat, err)) == 0)
        clr_trial_forget_unstable(baseline, &repeat);
    if (status == 0 && clr_trial_difference(baseline, &trial) && was_written(&experiment))
        evidence = g_strdup_printf("in the other order, read%zu changes",
                                   clr_trial_difference(baseline, &trial) - 1);
    else if (status == 0 && overlap(&experiment.used[0], &experiment.used[1]))
        evidence = g_strdup("one writes bytes that the other uses");
    if (evidence)
        report(inspection, conflict, evidence, false);
    clr_spans_clear(&experiment.used[0]);
    clr_spans_clear(&experiment.used[1]);
    clr_trial_clear(&trial);
    clr_trial_clear(&repeat);
    return status;
}

int clr_inspect_races(struct clr_inspection *inspection, struct clr_error *err)
{
    g_autoptr(GArray) conflicts = g_array_new(false, false, sizeof(struct clr_conflict));
    struct clr_trial baseline = {inspection};
    int status = clr_find_conflicts(inspection, conflicts, err);
    uint64_t gate = inspection->summary.last_id + 1;

    if (status == 0 && conflicts->len && inspection->summary.window.kernel)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "a trace of some launches may lack what orders them; record all");
    if (status == 0 && conflicts->len)
        status = clr_trial_run(&baseline, err);
    for (guint i = 0; i < conflicts->len && status == 0; i++)
        status =
            try_conflict(&baseline, &g_array_index(conflicts, struct clr_conflict, i), gate, err);
    clr_trial_clear(&baseline);
    return status;
}
