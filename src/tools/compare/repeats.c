#include "tools/compare/repeats.h"

#include "replay/protocol/printed_message.h"
#include "tools/compare/doubts.h"

/* An element that varies at all repeats by chance in at most a quarter of the rounds. */
enum { MAX_ROUNDS = 12 };
/* Where a race changes the inputs, each round may bring up new doubts. */
enum { MAX_EXAMINATIONS = 3 };

struct repeats {
    struct clr_comparison *comparison;
    struct clr_replay_manner manner;
    struct clr_verdict *verdict;
    struct clr_verdict racy; /* Its culprits differ between runs of the baseline. */
    bool has_varied;
    unsigned examinations;
};

static bool has_fault(const struct repeats *repeats)
{
    return repeats->verdict->has_fault;
}

static void replace_verdict(struct clr_verdict *verdict, struct clr_verdict *other)
{
    struct clr_verdict old = *verdict;

    *verdict = *other;
    verdict->launches = old.launches;
    *other = old;
}

/* Races are judged by how often each command differs, so from the first sign of one, all commands
 * are compared. Until then the culprits are. */
static int replay_again(const struct repeats *repeats, enum clr_comparison_role role,
                        struct clr_replay_manner manner, struct clr_verdict *into,
                        struct clr_error *err)
{
    guint count = repeats->verdict->culprits->len;
    g_autofree uint64_t *records = g_new(uint64_t, count);

    manner.bisects &= !repeats->has_varied;
    manner.suspects = (struct clr_numbers){count, records};
    for (guint i = 0; i < count; i++) {
        records[i] = clr_culprit_at(repeats->verdict, i)->record;
        manner.bisects &= !clr_culprit_at(repeats->verdict, i)->uses_atomics;
    }
    return clr_comparison_replay(repeats->comparison, role, manner, into, err);
}

static int repeat_baseline(struct repeats *repeats, struct clr_error *err)
{
    int status = replay_again(repeats, CLR_SECOND_BASELINE, repeats->manner, &repeats->racy, err);

    repeats->has_varied |= repeats->racy.culprits->len > 0;
    if (repeats->racy.has_fault)
        replace_verdict(repeats->verdict, &repeats->racy);
    return status;
}

/* Printed text that changes between runs of the recorded driver comes from a race. */
static void mark_changed_text(const struct clr_difference_message *earlier,
                              const struct clr_verdict *latest)
{
    for (guint i = 0; i < latest->culprits->len; i++) {
        struct clr_difference_message *at = clr_culprit_at(latest, i);

        if (clr_is_printed_message(at) &&
            (earlier->ruling == CLR_RULED_UNSTABLE || at->count != earlier->count ||
             strcmp(at->value, earlier->value) != 0))
            at->ruling = CLR_RULED_UNSTABLE;
    }
}

/* Whether the latest replay's culprits take the place of an earlier one. A fault that shows only at
 * times must not hide behind the rounding in its argument, but more rounds may well show that a
 * race is to blame. */
static bool is_superseded(const struct repeats *repeats, const struct clr_difference_message *at,
                          const struct clr_verdict *latest)
{
    if (at->kind == CLR_KIND_WRONG && !at->is_in_doubt && !at->uses_atomics &&
        !repeats->has_varied && !latest->has_varied)
        return clr_verdict_has_wrong_culprit(latest, at);
    return clr_verdict_has_culprit(latest, at);
}

/* A culprit that is not one this time has been one only at times. */
static int repeat_candidate(struct repeats *repeats, bool judges_races, struct clr_error *err)
{
    const GArray *earlier = repeats->verdict->culprits;
    struct clr_replay_manner manner = repeats->manner;
    struct clr_verdict latest;
    int status;

    manner.bisects &= !judges_races;
    clr_verdict_init(&latest, repeats->verdict->trace);
    status = replay_again(repeats, CLR_CANDIDATE, manner, &latest, err);
    for (guint i = 0; i < earlier->len && !latest.has_fault; i++) {
        struct clr_difference_message at = g_array_index(earlier, struct clr_difference_message, i);

        if (clr_is_printed_message(&at) && repeats->comparison->has_one_version)
            mark_changed_text(&at, &latest);
        if (is_superseded(repeats, &at, &latest))
            continue;
        if (at.ruling != CLR_RULED_UNSTABLE)
            at.ruling = CLR_RULED_OCCASIONAL;
        at.cause = NULL;
        at.is_in_doubt = false;
        clr_verdict_add_culprit(&latest, &at);
    }
    repeats->has_varied |= latest.has_varied || (!repeats->comparison->baseline &&
                                                 clr_verdict_count(&latest, CLR_RULED_OCCASIONAL));
    replace_verdict(repeats->verdict, &latest);
    clr_verdict_clear(&latest);
    return status;
}

/* Against a recording, only the candidate's own runs show what varies. If it is not the recorded
 * driver, and no atomic operation gives it an order to choose, that may well be its fault. */
static bool has_no_witness(const struct clr_comparison *comparison,
                           const struct clr_difference_message *at)
{
    bool varies = at->ruling == CLR_RULED_UNSTABLE || at->ruling == CLR_RULED_OCCASIONAL;

    return varies && !comparison->baseline && !comparison->has_one_version && !at->uses_atomics;
}

/* A difference that comes and goes is a race only if the trusted driver shows one in that argument
 * too, at any launch. Otherwise the candidate is at fault, as with a barrier that does not hold. */
static enum clr_ruling final_ruling(const struct repeats *repeats,
                                    const struct clr_difference_message *at)
{
    if (at->ruling != CLR_RULED_OCCASIONAL)
        return (enum clr_ruling)at->ruling;
    if (!repeats->comparison->baseline || clr_comparison_is_self(repeats->comparison) ||
        clr_verdict_has_culprit(&repeats->racy, at))
        return CLR_RULED_UNSTABLE;
    return at->uses_atomics ? CLR_RULED_UNDECIDED : CLR_RULED_WRONG;
}

/* A steady culprit with no race in sight makes the trace differ, whatever further rounds show. */
static bool is_certain_to_differ(const struct repeats *repeats)
{
    for (guint i = 0; i < repeats->verdict->culprits->len && repeats->comparison->baseline; i++) {
        const struct clr_difference_message *at = clr_culprit_at(repeats->verdict, i);

        if (at->ruling == CLR_RULED_WRONG && !at->uses_atomics &&
            !clr_verdict_has_culprit(&repeats->racy, at))
            return true;
    }
    return false;
}

/* Whether more rounds could change what a culprit amounts to. */
static bool is_open(const struct repeats *repeats, const struct clr_difference_message *at,
                    unsigned rounds)
{
    const struct clr_comparison *comparison = repeats->comparison;
    enum clr_ruling ruling = final_ruling(repeats, at);

    if (ruling == CLR_RULED_UNSTABLE)
        return false;
    if (at->kind == CLR_KIND_ROUNDING && !clr_verdict_has_culprit(&repeats->racy, at) &&
        is_certain_to_differ(repeats))
        return false;
    /* Against a baseline, the baseline has run against itself before the first round. */
    if (rounds < CLR_STABILITY_RUNS)
        return !comparison->baseline || repeats->has_varied || at->uses_atomics;
    if (comparison->baseline && at->ruling == CLR_RULED_WRONG)
        return clr_verdict_has_culprit(&repeats->racy, at);
    return repeats->has_varied || (at->uses_atomics && ruling == CLR_RULED_UNDECIDED);
}

static bool needs_round(const struct repeats *repeats, unsigned rounds)
{
    const GArray *culprits = repeats->verdict->culprits;

    for (guint i = 0; i < culprits->len && rounds < MAX_ROUNDS && !has_fault(repeats); i++)
        if (is_open(repeats, &g_array_index(culprits, struct clr_difference_message, i), rounds))
            return true;
    return false;
}

static void settle_rulings(const struct repeats *repeats)
{
    GArray *culprits = repeats->verdict->culprits;

    for (guint i = 0; i < culprits->len; i++) {
        struct clr_difference_message *at =
            &g_array_index(culprits, struct clr_difference_message, i);
        enum clr_ruling ruling = final_ruling(repeats, at);

        if (at->ruling == CLR_RULED_OCCASIONAL && ruling == CLR_RULED_UNDECIDED)
            at->cause = CLR_ONLY_CANDIDATE_VARIES;
        if (has_no_witness(repeats->comparison, at)) {
            ruling = CLR_RULED_UNDECIDED;
            at->cause = "it changes between runs of this driver; a --baseline tells a race in the "
                        "program from a fault of the driver";
        }
        if (at->ruling == CLR_RULED_OCCASIONAL && ruling == CLR_RULED_WRONG &&
            !repeats->has_varied) {
            at->kind = CLR_KIND_WRONG;
            at->evidence = "it changes between runs of the candidate, and not of the baseline";
        }
        at->ruling = ruling;
    }
}

/* `*needs_replay` says whether the candidate must run again for the answers to count. */
static int examine(struct repeats *repeats, bool *needs_replay, struct clr_error *err)
{
    *needs_replay = false;
    if (repeats->examinations == MAX_EXAMINATIONS || !clr_has_doubts(repeats->verdict))
        return 0;
    if (clr_examine_doubts(repeats->comparison, repeats->manner, repeats->verdict, needs_replay,
                           err) < 0)
        return -1;
    repeats->examinations = *needs_replay ? repeats->examinations + 1 : MAX_EXAMINATIONS;
    *needs_replay &= clr_has_doubts(repeats->verdict);
    return 0;
}

static int run_rounds(struct repeats *repeats, struct clr_error *err)
{
    for (unsigned done = 0;; done++) {
        bool judges_races = needs_round(repeats, done);
        bool needs_replay;

        if (examine(repeats, &needs_replay, err) < 0)
            return -1;
        if (!judges_races && !needs_replay)
            return 0;
        if (judges_races && repeats->comparison->baseline && done &&
            repeat_baseline(repeats, err) < 0)
            return -1;
        if (!has_fault(repeats) && repeat_candidate(repeats, judges_races, err) < 0)
            return -1;
    }
}

int clr_repeat_comparison(struct clr_comparison *comparison, struct clr_replay_manner manner,
                          struct clr_verdict *verdict, struct clr_error *err)
{
    struct repeats repeats = {.comparison = comparison, .manner = manner, .verdict = verdict};
    unsigned baseline_runs = comparison->baseline ? CLR_STABILITY_RUNS : 0;
    int status = 0;

    clr_verdict_init(&repeats.racy, verdict->trace);
    for (unsigned run = 0; run < baseline_runs && status == 0 && !has_fault(&repeats); run++)
        status = repeat_baseline(&repeats, err);
    if (status == 0)
        status = run_rounds(&repeats, err);
    settle_rulings(&repeats);
    clr_verdict_clear(&repeats.racy);
    return status;
}
