#include "tools/run/run.h"

#include "base/texts.h"

static struct clr_report_message report_of(const struct clr_outcome *outcome)
{
    struct clr_report_message report = outcome->report;

    /* A dead worker has sent no texts. */
    report.status = report.status ? report.status : "";
    report.reason = report.reason ? report.reason : "";
    report.refused_call = clr_intern(report.refused_call ? report.refused_call : "");
    report.build_failed = outcome->progress.build_failed;
    report.record = outcome->progress.record;
    report.launch = outcome->progress.launch;
    report.kernel = outcome->progress.in_op && outcome->progress.op == CLR_OP_LAUNCH
                        ? clr_intern(outcome->progress.kernel)
                        : NULL;
    if (outcome->hung)
        report.status = "hung";
    else if (report.code == CLR_FAILED)
        report.status = "crashed";
    else if (report.code == CLR_CANNOT_RUN)
        report.status = clr_report_has_refusal(&report) ? "differs" : "unsupported";
    if (clr_report_has_refusal(&report))
        report.code = CLR_FAILED;
    return report;
}

int clr_finish_run(struct clr_session *session, const struct clr_message *request,
                   struct clr_listener listener, struct clr_report_message *report,
                   struct clr_error *err)
{
    struct clr_message again = *request;
    double timeout = clr_session_timeout(session);
    struct clr_outcome first;
    struct clr_outcome second;
    gint64 start;
    bool is_only_slow;

    if (clr_session_follow(session, listener, &first, err) < 0)
        return -1;
    if (first.report.needs_fresh_worker &&
        clr_session_ask(session, request, listener, &first, err) < 0)
        return -1;
    /* A fault on dirty memory is the program's, and says nothing of its outputs. */
    if (request->kind == CLR_MESSAGE_RUN && first.progress.is_dirty && first.report.code) {
        again.run.no_dirty_replay = true;
        if (clr_session_ask(session, &again, listener, &first, err) < 0)
            return -1;
    }
    *report = report_of(&first);
    if (!report->driver_failed || request->careful)
        return 0;
    report->message = clr_intern(report->message);
    report->reason = clr_intern(report->reason);
    report->status = clr_intern(report->status);
    report->unrecorded = (struct clr_texts){0};
    again.careful = true;
    start = g_get_monotonic_time();
    if (clr_session_ask(session, &again, listener, &second, err) < 0)
        return -1;
    /* One wait covers up to a thousand commands, which together may well outlast the timeout. */
    is_only_slow =
        first.hung && (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC >= timeout / 2;
    if (second.report.driver_failed || is_only_slow)
        *report = report_of(&second);
    else
        clr_session_note(session, "the fault does not show with a wait after each command, "
                                  "so its cause may be any command up to the one named");
    return 0;
}

int clr_run(struct clr_session *session, const struct clr_message *request,
            struct clr_listener listener, struct clr_report_message *report, struct clr_error *err)
{
    return clr_session_send(session, request, err) < 0
               ? -1
               : clr_finish_run(session, request, listener, report, err);
}
