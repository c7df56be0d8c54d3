#include "tools/compare/doubts.h"

#include "tools/run/run.h"
#include "verify/classifier.h"

/* After a crash or a hang, the examination starts again without that kernel. */
enum { MAX_ATTEMPTS = 3 };

bool clr_has_doubts(const struct clr_verdict *verdict)
{
    for (guint i = 0; i < verdict->culprits->len && !verdict->has_fault; i++)
        if (clr_culprit_at(verdict, i)->is_in_doubt)
            return true;
    return false;
}

static int take_confirmation(void *verdict, const struct clr_message *message,
                             struct clr_error *err)
{
    const struct clr_difference_message *place = &message->difference;

    (void)err;
    for (guint i = 0; i < ((const struct clr_verdict *)verdict)->culprits->len; i++) {
        struct clr_difference_message *at = clr_culprit_at(verdict, i);

        if (at->record == place->record && strcmp(at->argument, place->argument) == 0)
            at->is_in_doubt = false;
    }
    return 0;
}

static int attempt(struct clr_comparison *comparison, enum clr_comparison_role role,
                   const struct clr_message *request, struct clr_verdict *verdict,
                   struct clr_report_message *report, struct clr_error *err)
{
    struct clr_session *session = clr_comparison_open(comparison, role, verdict->trace, err);
    struct clr_listener listener = {.take = take_confirmation, .context = verdict};

    if (!session)
        return -1;
    clr_session_renew(session);
    if (clr_session_load(session, verdict->trace, err) < 0 ||
        clr_session_send(session, request, err) < 0)
        return -1;
    return clr_finish_run(session, request, listener, report, err);
}

int clr_examine_doubts(struct clr_comparison *comparison, struct clr_replay_manner manner,
                       struct clr_verdict *verdict, bool *has_answers, struct clr_error *err)
{
    enum clr_comparison_role role =
        comparison->baseline && !comparison->stored ? CLR_SECOND_BASELINE : CLR_CANDIDATE;
    struct clr_message request = clr_comparison_request(
        comparison, role, comparison->baseline ? CLR_COMPARE_EXAMINE : CLR_COMPARE_EXAMINE_OUTPUTS);
    uint64_t failed[MAX_ATTEMPTS];

    *has_answers = false;
    /* Those places count the outputs of the program's own calls, which no experiment replays. */
    if (manner.outputs_only)
        return 0;
    request.portable = request.careful = true;
    request.compare.history = manner.history;
    request.compare.has_witness = role != CLR_CANDIDATE || comparison->has_one_version;
    for (size_t i = 0; i < MAX_ATTEMPTS; i++) {
        struct clr_report_message report;

        request.compare.suspects = (struct clr_numbers){i, failed};
        if (attempt(comparison, role, &request, verdict, &report, err) < 0)
            return -1;
        *has_answers = report.code == CLR_OK;
        if (*has_answers || !comparison->baseline || !report.kernel || !*report.kernel)
            break;
        failed[i] = report.record;
    }
    return 0;
}

static void set_kind(struct clr_difference_message *at, enum clr_difference_kind kind,
                     const char *evidence)
{
    at->kind = kind;
    at->evidence = evidence;
}

void clr_settle_kinds(const struct clr_comparison *comparison, struct clr_verdict *verdict)
{
    bool has_one_compiler =
        comparison->baseline ? clr_comparison_is_self(comparison) : comparison->has_one_version;

    for (guint i = 0; i < verdict->culprits->len; i++) {
        struct clr_difference_message *at = clr_culprit_at(verdict, i);
        bool is_rounding = at->kind == CLR_KIND_ROUNDING;

        if (at->ruling == CLR_RULED_UNSTABLE && (is_rounding || at->kind == CLR_KIND_WRONG))
            set_kind(at, CLR_KIND_RACY, CLR_VARIES_EVIDENCE);
        else if (is_rounding && has_one_compiler && (at->uses_atomics || verdict->has_varied))
            set_kind(at, CLR_KIND_RACY, "one driver rounds a sum differently as its order changes");
        else if (is_rounding && has_one_compiler)
            set_kind(at, CLR_KIND_WRONG, "both sides are one driver, which must round alike");
    }
}
