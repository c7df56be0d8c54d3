#include "tools/sweep/recovery.h"

enum { MAX_FATAL_TRIALS = 256 };

struct clr_recovery clr_recovery_new(struct clr_prepare_message *set_up,
                                     enum clr_executor_choice executor)
{
    return (struct clr_recovery){.set_up = set_up,
                                 .fatal_trials = g_array_new(false, false, sizeof(uint64_t)),
                                 .executor = executor};
}

void clr_recovery_clear(struct clr_recovery *recovery)
{
    g_array_unref(recovery->fatal_trials);
}

void clr_recovery_advance(struct clr_recovery *recovery, uint64_t count, bool any_failed)
{
    recovery->careful -= MIN(recovery->careful, count);
    if (any_failed)
        recovery->suspect = CLR_SUSPECT_NOTHING;
}

int clr_recovery_conclude(struct clr_recovery *recovery, struct clr_session *session,
                          struct clr_error *err)
{
#define REASON "the driver fails on the batched kernels, and not on the plain ones"
    if (recovery->careful)
        return 0;
    if (recovery->suspect == CLR_SUSPECT_BATCHING && recovery->executor == CLR_EXECUTOR_BATCHED)
        return clr_fail(err, CLR_CANNOT_RUN, "cannot batch: " REASON "; use --executor plain");
    if (recovery->suspect == CLR_SUSPECT_BATCHING) {
        clr_session_note(session, "not batched: " REASON);
        recovery->executor = CLR_EXECUTOR_PLAIN;
    }
    /* Commands so slow that one wait for many outlasts the timeout lose nothing by a wait each. */
    if (recovery->suspect == CLR_SUSPECT_SLOWNESS)
        recovery->careful = UINT64_MAX;
    recovery->suspect = CLR_SUSPECT_NOTHING;
    return 0;
}

enum clr_recovery_step clr_recovery_decide(struct clr_recovery *recovery,
                                           const struct clr_outcome *outcome, size_t rows,
                                           bool was_careful, struct clr_error *err)
{
    const struct clr_progress *progress = &outcome->progress;
    const struct clr_report_message *report = &outcome->report;
    GArray *trials = recovery->fatal_trials;

    clr_report_error(report, err);
    if (progress->checking_replay) {
        clr_error_prefix(err, "the unpatched trace does not replay on this device. If patches mend "
                              "that, sweep a trace that `clreplay edit` has made with them, or add "
                              "--no-replay-check. The cause");
        return CLR_CANNOT_GO_ON;
    }
    if (progress->trial && trials->len < MAX_FATAL_TRIALS) {
        g_array_append_val(trials, progress->trial);
        recovery->set_up->fatal_trials = (struct clr_numbers){trials->len, (void *)trials->data};
        return CLR_ASK_AGAIN;
    }
    if (!report->driver_failed && report->cause != CLR_CAUSE_LIMIT)
        return CLR_CANNOT_GO_ON;
    if (!was_careful) {
        recovery->careful = MAX(progress->points_started, rows + 1) - rows;
        recovery->suspect = progress->tried_batching ? CLR_SUSPECT_BATCHING
                            : outcome->hung          ? CLR_SUSPECT_SLOWNESS
                                                     : CLR_SUSPECT_NOTHING;
        return CLR_ASK_AGAIN;
    }
    if (progress->in_point)
        return CLR_FAIL_NEXT_POINT;
    clr_error_prefix(err, "the work that all points share");
    return CLR_CANNOT_GO_ON;
}
