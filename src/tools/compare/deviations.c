#include "tools/compare/deviations.h"

#include "report/backtrace.h"

void clr_deviations_init(struct clr_deviations *deviations)
{
    clr_verdict_init(&deviations->baseline, "");
    clr_verdict_init(&deviations->candidate, "");
    deviations->candidate_has_calls = false;
}

void clr_deviations_clear(struct clr_deviations *deviations)
{
    clr_verdict_clear(&deviations->baseline);
    clr_verdict_clear(&deviations->candidate);
}

static const struct clr_difference_message *find(const struct clr_verdict *side,
                                                 const struct clr_difference_message *like)
{
    for (guint i = 0; i < side->culprits->len; i++) {
        const struct clr_difference_message *at = clr_culprit_at(side, i);

        if (at->record == like->record && strcmp(at->aspect, like->aspect) == 0)
            return at;
    }
    return NULL;
}

void clr_deviations_add(struct clr_verdict *side, const struct clr_difference_message *deviation)
{
    if (!find(side, deviation))
        clr_verdict_add_culprit(side, deviation);
}

/* The fault stays in the log. */
static void drop_fault(struct clr_verdict *verdict)
{
    g_autofree char *backtrace = g_strchomp(clr_describe_backtrace(verdict->backtrace));
    g_autofree char *log =
        g_strdup_printf("after that: %s%s%s%s%s", verdict->message, *backtrace ? "\n" : "",
                        backtrace, *verdict->log ? "\n" : "", verdict->log);

    verdict->log = clr_verdict_keep(verdict, log);
    verdict->message = verdict->backtrace = "";
    verdict->has_fault = false;
    verdict->crash = 0;
    g_array_set_size(verdict->culprits, 0);
}

static void add(struct clr_verdict *verdict, const struct clr_difference_message *at,
                bool has_one_version)
{
    if (at->is_own_affair && !has_one_version) {
        clr_verdict_add_change(verdict, at);
        return;
    }
    if (verdict->has_fault)
        drop_fault(verdict);
    clr_verdict_add_culprit(verdict, at);
}

void clr_deviations_judge(const struct clr_deviations *deviations, bool has_one_version,
                          struct clr_verdict *verdict)
{
    /* A replay that has stopped says nothing of the calls after that. */
    uint64_t end = verdict->has_fault ? verdict->fault_record : UINT64_MAX;

    if (verdict->has_fault && (verdict->on_baseline || verdict->status == CLR_VERDICT_UNREADABLE))
        return;
    for (guint i = 0; i < deviations->candidate.culprits->len; i++) {
        struct clr_difference_message at = *clr_culprit_at(&deviations->candidate, i);
        const struct clr_difference_message *own = find(&deviations->baseline, &at);

        at.recorded = own ? own->value : at.recorded;
        if (strcmp(at.value, at.recorded) != 0)
            add(verdict, &at, has_one_version);
    }
    for (guint i = 0; i < deviations->baseline.culprits->len && deviations->candidate_has_calls;
         i++) {
        const struct clr_difference_message *own = clr_culprit_at(&deviations->baseline, i);
        struct clr_difference_message at = *own;

        at.value = own->recorded;
        at.recorded = own->value;
        if (own->record < end && !find(&deviations->candidate, own))
            add(verdict, &at, has_one_version);
    }
}
