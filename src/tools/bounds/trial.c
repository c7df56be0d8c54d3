#include "tools/bounds/trial.h"

#include "replay/protocol/printed_message.h"
#include "tools/bounds/proposal.h"
#include "tools/bounds/rule_choice.h"
#include "tools/compare/compare_trace.h"

/* The bounds must hold once from each side, and twice if anything varies. */
enum { CLEAN_ROUNDS = 2, CLEAN_VARYING_ROUNDS = 4, MAX_ROUNDS = 12 };

/* One way round of the two drivers. */
struct round {
    struct clr_trial *trial;
    bool is_reversed;
    struct clr_tool_call call;
    struct clr_comparison comparison;
};

void clr_trial_clear(void *trial)
{
    struct clr_trial *own = trial;

    g_ptr_array_unref(own->evidence);
    g_ptr_array_unref(own->unsettled);
    clr_verdict_clear(&own->found);
}

bool clr_is_in_argument(const struct clr_difference_message *at)
{
    return *at->kernel && !*at->aspect && !clr_is_printed_message(at);
}

/* A trial takes dozens of replays, and some drivers cache no builds. So the workers stay, which
 * they do only after a portable replay. */
static void open_round(struct round *round, const struct clr_trial *trial)
{
    round->call = *trial->call;
    round->call.session.device = trial->devices[!round->is_reversed];
    round->call.portable = true;
    round->comparison = (struct clr_comparison){.call = &round->call,
                                                .baseline = trial->devices[round->is_reversed],
                                                .every_launch = true,
                                                .skips_idle_programs = true,
                                                .keeps_all_culprits = true};
    for (size_t role = 0; role < CLR_ROLES; role++)
        round->comparison.keeps_worker[role] = true;
}

static int compare_under(struct round *round, const char *trace, const char *rules,
                         struct clr_verdict *verdict, struct clr_error *err)
{
    round->call.tolerances = (struct clr_tolerance_texts){.rules = *rules ? rules : NULL};
    return clr_compare_trace(&round->comparison, trace, verdict, err);
}

/* What is wrong has been found, and would only cost each later round its repeats. */
static char *rules_so_far(const struct clr_trial *trial)
{
    g_autoptr(GArray) proposal = clr_propose(trial->evidence, trial->margin);
    GString *text = g_string_new(NULL);

    clr_append_proposed_rules(text, proposal);
    for (guint i = 0; i < trial->evidence->len; i++) {
        const struct clr_evidence *evidence = trial->evidence->pdata[i];
        struct clr_rule rule = {.kernels = clr_pattern_for(evidence->kernel),
                                .arguments = clr_pattern_for(evidence->argument),
                                .ignores = true};

        if (evidence->kinds[CLR_KIND_WRONG] && *evidence->kernel) {
            clr_append_rule(text, &rule, 0);
            g_string_append_c(text, '\n');
        }
    }
    return g_string_free(text, false);
}

static void keep_wrong(const struct round *round, struct clr_difference_message at)
{
    const char *value = at.value;

    if (round->is_reversed && !*at.aspect) {
        at.value = at.recorded;
        at.recorded = value;
    }
    if (!clr_verdict_has_culprit(&round->trial->found, &at))
        clr_verdict_add_culprit(&round->trial->found, &at);
}

static void note_unsettled(struct clr_trial *trial, struct clr_evidence *evidence)
{
    if (!g_ptr_array_find(trial->unsettled, evidence, NULL))
        g_ptr_array_add(trial->unsettled, evidence);
}

static void take_culprit(const struct round *round, const struct clr_difference_message *at)
{
    struct clr_trial *trial = round->trial;
    size_t kind = at->kind < CLR_DIFFERENCE_KINDS ? at->kind : CLR_KIND_WRONG;
    struct clr_evidence *evidence;

    if (kind == CLR_KIND_WRONG)
        keep_wrong(round, *at);
    if (!clr_is_in_argument(at)) {
        g_autofree char *line = clr_describe_culprit(at);

        if (kind != CLR_KIND_WRONG && at->ruling != CLR_RULED_UNSTABLE)
            trial->found.reason = clr_verdict_keep(&trial->found, line);
        return;
    }
    evidence = clr_evidence_for(trial->evidence, at->kernel, at->argument, !*at->command);
    if (!evidence->kinds[kind])
        evidence->kinds[kind] = clr_intern(at->evidence);
    evidence->varies |=
        (kind != CLR_KIND_ROUNDING && kind != CLR_KIND_WRONG) || at->ruling == CLR_RULED_UNSTABLE;
    note_unsettled(trial, evidence);
}

static void take_verdict(const struct round *round, struct clr_verdict *verdict)
{
    struct clr_trial *trial = round->trial;
    struct clr_verdict old = trial->found;

    if (verdict->has_fault) {
        verdict->on_baseline ^= round->is_reversed;
        trial->found = *verdict;
        *verdict = old;
        return;
    }
    for (guint i = 0; i < verdict->culprits->len; i++)
        take_culprit(round, clr_culprit_at(verdict, i));
    if (!verdict->culprits->len && *verdict->reason)
        trial->found.reason = clr_verdict_keep(&trial->found, verdict->reason);
}

static bool varies(const struct clr_trial *trial)
{
    for (guint i = 0; i < trial->evidence->len; i++)
        if (((const struct clr_evidence *)trial->evidence->pdata[i])->varies)
            return true;
    return false;
}

/* These differences have no kind of their own: they follow from those of the commands. */
static int measure_outputs(struct round *round, struct clr_error *err)
{
    struct clr_trial *trial = round->trial;
    struct clr_verdict verdict;
    int status;

    clr_verdict_init(&verdict, trial->trace);
    status = clr_comparison_replay(&round->comparison, CLR_CANDIDATE,
                                   (struct clr_replay_manner){.outputs_only = true}, &verdict, err);
    for (guint i = 0; !verdict.has_fault && i < verdict.culprits->len; i++) {
        const struct clr_difference_message *at = clr_culprit_at(&verdict, i);

        if (!*at->aspect && !clr_is_printed_message(at))
            note_unsettled(trial,
                           clr_evidence_for(trial->evidence, at->kernel, at->argument, true));
    }
    if (verdict.has_fault)
        take_verdict(round, &verdict);
    clr_verdict_clear(&verdict);
    for (guint i = 0; varies(trial) && i < trial->evidence->len; i++) {
        struct clr_evidence *evidence = trial->evidence->pdata[i];

        evidence->varies |= evidence->is_for_outputs;
    }
    return status;
}

static int run_round(struct round *round, const char *rules, struct clr_error *err)
{
    struct clr_trial *trial = round->trial;
    struct clr_verdict verdict;
    int status;

    round->comparison.evidence = trial->evidence;
    g_ptr_array_set_size(trial->unsettled, 0);
    status = compare_under(round, trial->trace, rules, &verdict, err);
    if (status == 0)
        take_verdict(round, &verdict);
    clr_verdict_clear(&verdict);
    if (status < 0 || trial->found.has_fault || trial->found.culprits->len || !trial->evidence->len)
        return status;
    return measure_outputs(round, err);
}

/* Returns the next round's rules. Where a rule has failed and more evidence has not changed it,
 * its records may be the wrong idea, or else letting elements move at all. */
static char *next_rules(const struct clr_trial *trial, const char *last)
{
    g_autofree char *rules = rules_so_far(trial);

    if (strcmp(rules, last) != 0)
        return g_steal_pointer(&rules);
    for (guint i = 0; i < trial->unsettled->len; i++)
        ((struct clr_evidence *)trial->unsettled->pdata[i])->tears_records = true;
    g_free(rules);
    rules = rules_so_far(trial);
    if (strcmp(rules, last) != 0)
        return g_steal_pointer(&rules);
    for (guint i = 0; i < trial->unsettled->len; i++)
        ((struct clr_evidence *)trial->unsettled->pdata[i])->keeps_places = true;
    return rules_so_far(trial);
}

static int run_rounds(struct clr_trial *trial, struct round ways[2], struct clr_error *err)
{
    g_autofree char *rules = g_strdup("");
    unsigned clean = 0;

    for (unsigned done = 0; done < MAX_ROUNDS && !trial->found.has_fault &&
                            clean < (varies(trial) ? CLEAN_VARYING_ROUNDS : CLEAN_ROUNDS);
         done++) {
        g_autofree char *last = g_steal_pointer(&rules);

        if (run_round(&ways[done % 2], last, err) < 0)
            return -1;
        rules = next_rules(trial, last);
        /* A failure that changes no rule cannot be mended by more rounds. */
        clean = trial->unsettled->len && strcmp(rules, last) != 0 ? 0 : clean + 1;
    }
    return 0;
}

int clr_trial_run(struct clr_trial *trial, struct clr_error *err)
{
    struct round ways[2] = {{.trial = trial}, {.trial = trial, .is_reversed = true}};
    int status;

    trial->evidence = clr_evidence_list_new();
    trial->unsettled = g_ptr_array_new();
    clr_verdict_init(&trial->found, trial->trace);
    open_round(&ways[0], trial);
    open_round(&ways[1], trial);
    status = run_rounds(trial, ways, err);
    clr_comparison_clear(&ways[0].comparison);
    clr_comparison_clear(&ways[1].comparison);
    return status;
}

int clr_trial_replay(const struct clr_trial *trial, const char *rules, struct clr_verdict *verdict,
                     struct clr_error *err)
{
    struct round round = {0};
    int status;

    open_round(&round, trial);
    round.comparison.skips_repeats = true;
    status = compare_under(&round, trial->trace, rules, verdict, err);
    clr_comparison_clear(&round.comparison);
    return status;
}
