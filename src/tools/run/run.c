#include "tools/run/run.h"

#include "base/texts.h"

static struct clr_report_message report_of(const struct clr_outcome *outcome)
{
    struct clr_report_message report = outcome->report;

    /* A dead worker has sent no texts. */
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

int clr_finish_run(struct clr_supervisor *supervisor, const struct clr_job_message *job,
                   struct clr_listener listener, double timeout, struct clr_report_message *report,
                   struct clr_error *err)
{
    struct clr_job_message again = *job;
    struct clr_outcome first;
    struct clr_outcome second;
    gint64 start;
    bool only_slow;

    if (clr_supervisor_follow(supervisor, listener, &first, err) < 0)
        return -1;
    /* A fault on dirty memory is the program's, and says nothing of its outputs. */
    if (first.progress.is_dirty && first.report.code) {
        again.no_dirty_replay = true;
        if (clr_supervisor_run(supervisor, &again, listener, &first, err) < 0)
            return -1;
    }
    *report = report_of(&first);
    if (!report->driver_failed || job->careful)
        return 0;
    report->message = clr_intern(report->message);
    report->reason = clr_intern(report->reason);
    report->unrecorded = (struct clr_texts){0};
    again.careful = true;
    start = g_get_monotonic_time();
    if (clr_supervisor_run(supervisor, &again, listener, &second, err) < 0)
        return -1;
    /* One wait covers up to a thousand commands, which together may well outlast the timeout. */
    only_slow =
        first.hung && (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC >= timeout / 2;
    if (second.report.driver_failed || only_slow)
        *report = report_of(&second);
    else
        clr_supervisor_note(supervisor, "the fault does not show with a wait after each command, "
                                        "so its cause may be any command up to the one named");
    return 0;
}

int clr_run(struct clr_supervisor *supervisor, const struct clr_job_message *job,
            struct clr_listener listener, double timeout, struct clr_report_message *report,
            struct clr_error *err)
{
    return clr_supervisor_start(supervisor, job, err) < 0
               ? -1
               : clr_finish_run(supervisor, job, listener, timeout, report, err);
}
