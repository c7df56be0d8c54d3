#include "tools/run/run.h"

#include "base/clock.h"
#include "base/texts.h"

static struct clr_report_message report_of(const struct clr_outcome *outcome)
{
    struct clr_report_message report = outcome->report;
    const char *function = report.code ? clr_progress_function(&outcome->progress) : NULL;

    /* A dead worker has sent no texts. */
    report.status = report.status ? report.status : "";
    report.reason = report.reason ? report.reason : "";
    report.refused_call = clr_intern(report.refused_call ? report.refused_call : "");
    report.refusal = clr_intern(report.refusal ? report.refusal : "");
    report.has_replayed_calls |= outcome->progress.replays_calls;
    report.call = function && !*report.refused_call ? function : report.refused_call;
    report.build_failed = outcome->progress.build_failed;
    report.record = outcome->progress.record;
    report.launch = outcome->progress.launch;
    report.kernel = outcome->progress.in_op && outcome->progress.op == CLR_OP_LAUNCH
                        ? clr_intern(outcome->progress.kernel)
                        : NULL;
    if (outcome->hung)
        report.status = "hung";
    else if (outcome->was_left)
        report.status = "inconclusive";
    else if (report.code == CLR_FAILED)
        report.status = "crashed";
    else if (report.code == CLR_CANNOT_RUN)
        report.status = clr_report_has_refusal(&report) ? "differs" : "unsupported";
    if (clr_report_has_refusal(&report))
        report.code = CLR_FAILED;
    return report;
}

/* Its texts then outlast the session's next request. */
static void keep_texts(struct clr_report_message *report)
{
    report->message = clr_intern(report->message);
    report->reason = clr_intern(report->reason);
    report->status = clr_intern(report->status);
    report->unrecorded = (struct clr_texts){0};
}

/* Returns a portable request that tells the user nothing and writes nothing. */
static struct clr_message trial_of(struct clr_message request)
{
    request.portable = true;
    if (request.kind == CLR_MESSAGE_RUN) {
        request.run.quiet = true;
        request.run.saves = (struct clr_texts){0};
        request.run.history = NULL;
    }
    return request;
}

/* See enum clr_pointer_trust. */
static int settle_pointers(struct clr_session *session, struct clr_message *request,
                           struct clr_listener listener, struct clr_outcome *outcome,
                           struct clr_error *err)
{
    struct clr_message trial = trial_of(*request);
    struct clr_outcome moved;

    outcome->report.message = clr_intern(outcome->report.message);
    trial.pointers = CLR_POINTERS_MOVED;
    if (clr_session_ask(session, &trial, (struct clr_listener){0}, &moved, err) < 0)
        return -1;
    clr_session_renew(session);
    request->pointers = CLR_POINTERS_TRUSTED;
    request->portable = moved.report.code == CLR_FAILED || moved.report.outputs_differing;
    if (request->portable)
        clr_session_note(session,
                         "the replay also fails without the program's own calls if allocations "
                         "move, so this is a portable replay, which keeps their addresses");
    else if (!outcome->report.doubts_pointers)
        return 0;
    return clr_session_ask(session, request, listener, outcome, err);
}

/* Waits for the outcome, and asks again for as long as it calls for another request. */
static int settle(struct clr_session *session, struct clr_message *request,
                  struct clr_listener listener, struct clr_outcome *outcome, struct clr_error *err)
{
    if (clr_session_follow(session, listener, outcome, err) < 0)
        return -1;
    if (outcome->report.needs_fresh_worker &&
        clr_session_ask(session, request, listener, outcome, err) < 0)
        return -1;
    if (outcome->report.needs_portable && !request->careful) {
        request->portable = true;
        if (clr_session_ask(session, request, listener, outcome, err) < 0)
            return -1;
    }
    if (outcome->progress.may_hide_pointers && !request->careful &&
        (outcome->report.doubts_pointers || outcome->report.cause == CLR_CAUSE_CRASHED) &&
        settle_pointers(session, request, listener, outcome, err) < 0)
        return -1;
    /* A fault on dirty memory is the program's, and says nothing of its outputs. */
    if (request->kind != CLR_MESSAGE_RUN || !outcome->progress.is_dirty || !outcome->report.code)
        return 0;
    request->run.no_dirty_replay = true;
    return clr_session_ask(session, request, listener, outcome, err);
}

/* The portable replay knows which limit or missing feature keeps a device from a trace, and why a
 * build fails. If it finds no such cause for a refused call, the driver is at fault. */
static int seek_excuse(struct clr_session *session, struct clr_message request,
                       struct clr_report_message *report, struct clr_error *err)
{
    struct clr_report_message portable;
    struct clr_outcome outcome;

    request = trial_of(request);
    if (clr_session_ask(session, &request, (struct clr_listener){0}, &outcome, err) < 0)
        return -1;
    portable = report_of(&outcome);
    if (portable.code && portable.code != CLR_FAILED)
        *report = portable;
    return 0;
}

static int run_to_a_verdict(struct clr_session *session, const struct clr_message *request,
                            struct clr_listener listener, struct clr_report_message *report,
                            struct clr_error *err)
{
    struct clr_message again = *request;
    double timeout = clr_session_timeout(session);
    struct clr_outcome first;
    struct clr_outcome second;
    gint64 start;
    bool is_only_slow;

    if (settle(session, &again, listener, &first, err) < 0)
        return -1;
    *report = report_of(&first);
    if (!report->driver_failed || request->careful)
        return 0;
    /* A second replay would start the user's tool again, and replace what that has written. */
    if (clr_session_is_wrapped(session) && request->kind == CLR_MESSAGE_RUN && !request->run.quiet)
        return 0;
    keep_texts(report);
    again.careful = true;
    start = g_get_monotonic_time();
    if (clr_session_ask(session, &again, listener, &second, err) < 0)
        return -1;
    /* One wait covers up to a thousand commands, which together may well outlast the timeout. */
    is_only_slow = first.hung && clr_seconds_since(start) >= timeout / 2;
    if (second.report.driver_failed || is_only_slow)
        *report = report_of(&second);
    else
        clr_session_note(session, "the fault does not show with a wait after each command, "
                                  "so its cause may be any command up to the one named");
    if (!report->has_replayed_calls || !clr_report_has_refusal(report) || report->is_final)
        return 0;
    keep_texts(report);
    return seek_excuse(session, again, report, err);
}

int clr_finish_run(struct clr_session *session, const struct clr_message *request,
                   struct clr_listener listener, struct clr_report_message *report,
                   struct clr_error *err)
{
    if (run_to_a_verdict(session, request, listener, report, err) < 0)
        return -1;
    if (report->code && !report->unrecorded.count)
        report->unrecorded = clr_session_gaps(session);
    return 0;
}

int clr_run(struct clr_session *session, const struct clr_message *request,
            struct clr_listener listener, struct clr_report_message *report, struct clr_error *err)
{
    return clr_session_send(session, request, err) < 0
               ? -1
               : clr_finish_run(session, request, listener, report, err);
}
