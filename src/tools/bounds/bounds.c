/* Proposes a file of bounds from what each pair of trusted drivers differs in. */
#include "base/activity.h"
#include "base/outfile.h"
#include "tools/bounds/findings.h"
#include "tools/bounds/proposal.h"
#include "tools/compare/file_lists.h"
#include "trace/reader.h"

enum { DEFAULT_MARGIN = 4, NO_DRIVER = -1 };

static bool has_side(const struct clr_trial *trial, size_t driver)
{
    return trial->sides[0] == driver || trial->sides[1] == driver;
}

static bool has_faulted(const struct clr_bounds_findings *findings, const char *trace,
                        size_t driver)
{
    for (guint i = 0; i < findings->trials->len; i++) {
        const struct clr_trial *trial = clr_trial_at(findings, i);

        if (trial->trace == trace && trial->found.has_fault && clr_faulty_side(trial) == driver)
            return true;
    }
    return false;
}

static int try_pair(struct clr_bounds_findings *findings, struct clr_trial trial,
                    struct clr_error *err)
{
    int status;

    if (has_faulted(findings, trial.trace, trial.sides[0]) ||
        has_faulted(findings, trial.trace, trial.sides[1]))
        return 0;
    for (size_t i = 0; i < 2; i++)
        trial.devices[i] = findings->devices.items[trial.sides[i]];
    clr_activity_stage("%s on devices %zu and %zu", trial.trace, trial.sides[0] + 1,
                       trial.sides[1] + 1);
    status = clr_trial_run(&trial, err);
    g_array_append_val(findings->trials, trial);
    if (status == 0 && trial.found.status == CLR_VERDICT_UNREADABLE)
        return clr_fail(err, CLR_BAD_INPUT, "%s", trial.found.message);
    return status;
}

/* A mistake in the last device or trace must not cost the work on the others. */
static int check_inputs(struct clr_bounds_findings *findings, const struct clr_tool_call *call,
                        const GPtrArray *traces, struct clr_error *err)
{
    for (guint i = 0; i < traces->len; i++) {
        struct clr_reader *reader = clr_reader_open(traces->pdata[i], err);

        if (!reader)
            return -1;
        clr_reader_close(reader);
    }
    for (size_t i = 0; i < findings->devices.count; i++) {
        struct clr_comparison comparison = {.call = call, .baseline = findings->devices.items[i]};
        bool is_open = clr_comparison_open(&comparison, CLR_BASELINE, traces->pdata[0], err);

        findings->names[i] = comparison.devices[CLR_BASELINE];
        clr_comparison_clear(&comparison);
        if (!is_open)
            return -1;
    }
    return 0;
}

static int try_all(struct clr_bounds_findings *findings, const struct clr_tool_call *call,
                   const GPtrArray *traces, struct clr_error *err)
{
    struct clr_trial trial = {.call = call, .margin = findings->margin};
    size_t *sides = trial.sides;

    for (guint i = 0; i < traces->len; i++) {
        trial.trace = traces->pdata[i];
        for (sides[1] = 1; sides[1] < findings->devices.count; sides[1]++)
            for (sides[0] = 0; sides[0] < sides[1]; sides[0]++)
                if (try_pair(findings, trial, err) < 0)
                    return -1;
    }
    return 0;
}

static bool is_wrong_in(const struct clr_trial *trial, const char *kernel)
{
    for (guint i = 0; !trial->found.has_fault && i < trial->found.culprits->len; i++)
        if (strcmp(clr_culprit_at(&trial->found, i)->kernel, kernel) == 0)
            return true;
    return false;
}

/* It is in each pair that is wrong in the kernel, and two others agree against it on one trace. */
static bool is_odd(const struct clr_bounds_findings *findings, const char *kernel, size_t driver)
{
    const char *trace = NULL;
    bool is_outvoted = false;

    for (guint i = 0; i < findings->trials->len; i++) {
        const struct clr_trial *trial = clr_trial_at(findings, i);

        if (!is_wrong_in(trial, kernel))
            continue;
        if (!has_side(trial, driver))
            return false;
        is_outvoted |= trial->trace == trace;
        trace = trial->trace;
    }
    return is_outvoted;
}

static size_t odd_one_in(const struct clr_bounds_findings *findings, const char *kernel)
{
    for (guint i = 0; i < findings->odd_ones->len; i++) {
        const struct clr_odd_one *odd = &g_array_index(findings->odd_ones, struct clr_odd_one, i);

        if (strcmp(odd->kernel, kernel) == 0)
            return odd->driver;
    }
    return (size_t)NO_DRIVER;
}

static void add_odd_one(struct clr_bounds_findings *findings, const char *kernel, size_t driver)
{
    if (odd_one_in(findings, kernel) == (size_t)NO_DRIVER)
        g_array_append_vals(findings->odd_ones, &(struct clr_odd_one){kernel, driver}, 1);
}

/* A device that lacks a feature is not at fault. */
static bool fails_alone(const struct clr_bounds_findings *findings, const struct clr_trial *trial)
{
    for (size_t i = 0; i < findings->devices.count; i++)
        if (i != clr_faulty_side(trial) && has_faulted(findings, trial->trace, i))
            return false;
    return findings->devices.count > 2 && clr_verdict_fails(&trial->found);
}

static void find_odd_ones(struct clr_bounds_findings *findings)
{
    for (guint i = 0; i < findings->trials->len; i++) {
        const struct clr_trial *trial = clr_trial_at(findings, i);
        const struct clr_verdict *found = &trial->found;

        if (found->has_fault && fails_alone(findings, trial))
            add_odd_one(findings, found->culprits->len ? clr_culprit_at(found, 0)->kernel : "",
                        clr_faulty_side(trial));
        for (guint j = 0; !found->has_fault && j < found->culprits->len; j++)
            for (size_t side = 0; side < 2; side++)
                if (is_odd(findings, clr_culprit_at(found, j)->kernel, trial->sides[side]))
                    add_odd_one(findings, clr_culprit_at(found, j)->kernel, trial->sides[side]);
    }
}

/* What is wrong in one kernel may reach any output, and a bound there would hide it from `run`. */
static bool has_sound_outputs(const struct clr_bounds_findings *findings,
                              const struct clr_trial *trial)
{
    for (guint i = 0; i < findings->trials->len; i++) {
        const struct clr_trial *other = clr_trial_at(findings, i);

        if (other->trace != trial->trace || other->found.has_fault)
            continue;
        for (guint j = 0; j < other->found.culprits->len; j++) {
            size_t odd = odd_one_in(findings, clr_culprit_at(&other->found, j)->kernel);

            if (!has_side(other, odd) || has_side(trial, odd))
                return false;
        }
    }
    return true;
}

static void gather_evidence(struct clr_bounds_findings *findings)
{
    for (guint i = 0; i < findings->trials->len; i++) {
        const struct clr_trial *trial = clr_trial_at(findings, i);
        bool has_outputs = has_sound_outputs(findings, trial);

        for (guint j = 0; !trial->found.has_fault && j < trial->evidence->len; j++) {
            const struct clr_evidence *one = trial->evidence->pdata[j];

            if (!has_side(trial, odd_one_in(findings, one->kernel)) &&
                (!one->is_for_outputs || has_outputs || one->kinds[CLR_KIND_WRONG]))
                clr_evidence_add(clr_evidence_for(findings->evidence, one->kernel, one->argument,
                                                  one->is_for_outputs),
                                 one);
        }
    }
}

static struct clr_evidence *evidence_at(const struct clr_bounds_findings *findings,
                                        const struct clr_difference_message *at)
{
    struct clr_evidence *evidence =
        clr_evidence_find(findings->evidence, at->kernel, at->argument, false);

    return clr_is_in_argument(at) && evidence && !evidence->kinds[CLR_KIND_WRONG] ? evidence : NULL;
}

/* What the other drivers differ in among themselves may cover what the odd one gets wrong. */
static int withhold_hiding_rules(const struct clr_bounds_findings *findings,
                                 const struct clr_trial *trial, struct clr_error *err)
{
    g_autoptr(GArray) proposal = NULL;
    g_autoptr(GString) rules = g_string_new(NULL);
    struct clr_verdict verdict;
    bool may_hide = false;
    int status;

    for (guint i = 0; !trial->found.has_fault && i < trial->found.culprits->len; i++)
        may_hide |= evidence_at(findings, clr_culprit_at(&trial->found, i)) != NULL;
    if (!may_hide)
        return 0;
    proposal = clr_propose(findings->evidence, findings->margin);
    clr_append_proposed_rules(rules, proposal);
    status = clr_trial_replay(trial, rules->str, &verdict, err);
    for (guint i = 0; i < trial->found.culprits->len; i++) {
        const struct clr_difference_message *at = clr_culprit_at(&trial->found, i);
        struct clr_evidence *evidence = evidence_at(findings, at);

        if (evidence && !clr_verdict_has_culprit(&verdict, at))
            evidence->kinds[CLR_KIND_WRONG] = clr_intern(at->evidence);
    }
    clr_verdict_clear(&verdict);
    return status;
}

static int propose(struct clr_bounds_findings *findings, struct clr_tool_call *call,
                   const GPtrArray *traces, const char *output, struct clr_error *err)
{
    g_autofree char *text = NULL;

    if (check_inputs(findings, call, traces, err) < 0 || try_all(findings, call, traces, err) < 0)
        return -1;
    find_odd_ones(findings);
    gather_evidence(findings);
    for (guint i = 0; i < findings->trials->len; i++)
        if (withhold_hiding_rules(findings, clr_trial_at(findings, i), err) < 0)
            return -1;
    findings->proposal = clr_propose(findings->evidence, findings->margin);
    text = clr_report_bounds(&call->result, findings, output);
    g_array_unref(findings->proposal);
    return clr_write_file(output, text, strlen(text), err);
}

int clr_bounds(struct clr_tool_call *call, const struct clr_bounds_options *options,
               struct clr_error *err)
{
    struct clr_texts devices = clr_texts_of(options->devices);
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(g_free);
    g_autofree const char **names = g_new0(const char *, devices.count + 1);
    g_autoptr(GArray) trials = g_array_new(false, false, sizeof(struct clr_trial));
    g_autoptr(GArray) odd_ones = g_array_new(false, false, sizeof(struct clr_odd_one));
    g_autoptr(GPtrArray) evidence = clr_evidence_list_new();
    struct clr_bounds_findings findings = {.devices = devices,
                                           .names = names,
                                           .margin = options->margin ? (double)options->margin
                                                                     : DEFAULT_MARGIN,
                                           .trials = trials,
                                           .odd_ones = odd_ones,
                                           .evidence = evidence};

    g_array_set_clear_func(trials, clr_trial_clear);
    if (devices.count < 2)
        return clr_fail(err, CLR_BAD_INPUT,
                        "bounds come from two or more drivers that you trust; give a --device for "
                        "each, or the same one twice for what varies between its runs");
    if (call->patches.count)
        return clr_fail(err, CLR_BAD_INPUT,
                        "bounds takes traces as they are, and the replay has patches; unset them");
    if (clr_list_traces(traces, options->traces, call->session.notes, err) < 0)
        return -1;
    findings.traces = traces->len;
    return propose(&findings, call, traces, options->output, err);
}
