#include "tools/compare/compare_trace.h"

#include "base/outfile.h"
#include "tools/compare/doubts.h"
#include "tools/compare/printed_texts.h"
#include "tools/compare/repeats.h"
#include "tools/compare/sides.h"
#include "trace/reader.h"

#include <unistd.h>

static bool has_findings(const struct clr_verdict *verdict)
{
    return verdict->has_fault || verdict->culprits->len;
}

/* The outputs differed at full speed, and no command does in lockstep. Its waits may have hidden a
 * fault in the order of commands, so this looks at the outputs alone. */
static int look_at_full_speed(struct clr_comparison *comparison, struct clr_verdict *verdict,
                              struct clr_error *err)
{
    unsigned runs = comparison->skips_repeats ? 1 : 1 + CLR_STABILITY_RUNS;

    for (unsigned run = 0; run < runs; run++) {
        if (clr_comparison_replay(comparison, CLR_CANDIDATE,
                                  (struct clr_replay_manner){.outputs_only = true}, verdict,
                                  err) < 0)
            return -1;
        if (has_findings(verdict) || verdict->tolerated || verdict->bytes_masked)
            return 0;
    }
    verdict->has_varied = true;
    if (!clr_comparison_is_self(comparison))
        verdict->reason = "the outputs differed in the first replay, and in none of the next; "
                          "`clreplay check` looks for a race in the program";
    return 0;
}

/* Sets the manner to the one in which the differences show. */
static int compare_with_baseline(struct clr_comparison *comparison,
                                 struct clr_replay_manner *manner, struct clr_verdict *verdict,
                                 struct clr_error *err)
{
    const struct clr_tolerance_texts *given = &comparison->call->tolerances;
    enum clr_digest_outcome outcome = CLR_OUTPUTS_EQUAL;
    const char *reason;

    if (clr_comparison_digest(comparison, verdict, &outcome, err) < 0)
        return -1;
    if (verdict->has_fault || (outcome == CLR_OUTPUTS_EQUAL && !comparison->every_launch))
        return 0;
    reason = verdict->reason;
    /* Bisection follows up a difference that is known to last, and needs the same ops on both
     * sides.
     */
    manner->bisects = outcome == CLR_OUTPUTS_DIFFER && !comparison->every_launch &&
                      clr_sides_allow_bisection(comparison->call);
    if (clr_comparison_replay(comparison, CLR_CANDIDATE, *manner, verdict, err) < 0)
        return -1;
    /* Kernels that use no memory have still been checked if they print. */
    if (g_bytes_get_size(comparison->printed[CLR_BASELINE]))
        verdict->reason = reason;
    /* The user's tolerances are for one command each, and may add up to any difference. */
    if (has_findings(verdict) || outcome != CLR_OUTPUTS_DIFFER ||
        (verdict->tolerated && (given->ulp || given->rtol || given->atol || given->rules)))
        return 0;
    manner->outputs_only = true;
    manner->bisects = false;
    return look_at_full_speed(comparison, verdict, err);
}

static int compare(struct clr_comparison *comparison, struct clr_verdict *verdict,
                   struct clr_error *err)
{
    g_autofree char *history = NULL;
    struct clr_replay_manner manner = {0};
    struct clr_deviations deviations;
    bool has_ended;
    int status;

    if (!comparison->skips_repeats) {
        manner.history = history = clr_comparison_path(comparison, err);
        if (!history || clr_write_file(history, "", 0, err) < 0)
            return -1;
    }
    clr_deviations_init(&deviations);
    comparison->deviations = &deviations;
    status = comparison->baseline
                 ? compare_with_baseline(comparison, &manner, verdict, err)
                 : clr_comparison_replay(comparison, CLR_CANDIDATE, manner, verdict, err);
    if (status == 0 && history && !verdict->has_fault && verdict->culprits->len)
        status = clr_repeat_comparison(comparison, manner, verdict, err);
    if (history)
        unlink(history);
    /* A call that differs takes the place of a fault, which has still left no printed text. */
    has_ended = !verdict->has_fault;
    clr_deviations_judge(&deviations, comparison->has_one_version, verdict);
    clr_deviations_clear(&deviations);
    comparison->deviations = NULL;
    if (status == 0 && comparison->baseline && has_ended)
        status = clr_compare_printed_texts(comparison, verdict, err);
    clr_settle_kinds(comparison, verdict);
    verdict->keeps_all_culprits = comparison->keeps_all_culprits;
    clr_verdict_conclude(verdict);
    return status;
}

/* Returns false, with a verdict, if the trace has no stored baseline that can be read. */
static bool take_stored(struct clr_comparison *comparison, struct clr_verdict *verdict)
{
    const struct clr_stored_origin *origin;
    struct clr_error err;

    if (clr_stored_side_choose(comparison->stored, verdict->trace, &err) < 0) {
        clr_verdict_set_fault(verdict, CLR_VERDICT_UNREADABLE, err.message);
        return false;
    }
    origin = comparison->stored->origin;
    comparison->devices[CLR_BASELINE] =
        clr_describe_device(origin->device, origin->platform, origin->driver);
    return true;
}

int clr_compare_trace(struct clr_comparison *comparison, const char *trace,
                      struct clr_verdict *verdict, struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(trace, err);
    const struct clr_header *header;
    const char *recorded;
    int status;

    clr_verdict_init(verdict, trace);
    if (!reader) {
        clr_verdict_set_fault(verdict, CLR_VERDICT_UNREADABLE, err->message);
        return 0;
    }
    header = clr_reader_header(reader);
    recorded = clr_describe_device(header->device, header->platform, header->driver);
    clr_reader_close(reader);
    if (comparison->stored && !take_stored(comparison, verdict))
        return 0;
    if ((comparison->baseline && !comparison->stored &&
         !clr_comparison_open(comparison, CLR_BASELINE, trace, err)) ||
        !clr_comparison_open(comparison, CLR_CANDIDATE, trace, err))
        return -1;
    comparison->has_one_version =
        clr_sides_are_alike(comparison->call) &&
        comparison->devices[CLR_CANDIDATE] ==
            (comparison->baseline ? comparison->devices[CLR_BASELINE] : recorded);
    status = compare(comparison, verdict, err);
    /* The caller may have requests of its own for these sessions, which need fresh workers too. */
    for (size_t role = 0; role < CLR_ROLES; role++)
        if (comparison->sessions[role] && !comparison->keeps_worker[role])
            clr_session_renew(comparison->sessions[role]);
    return status;
}
