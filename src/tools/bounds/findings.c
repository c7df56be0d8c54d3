#include "tools/bounds/findings.h"

#include "tools/bounds/proposal.h"

struct report {
    const struct clr_bounds_findings *findings;
    struct clr_tool_result *result;
    GString *file;
};

/* Two devices may have one name, so each goes by its number too. */
static const char *title_of(const struct report *report, size_t driver)
{
    g_autofree char *title =
        g_strdup_printf("device %zu, %s", driver + 1, report->findings->names[driver]);

    return clr_intern(title);
}

static void add_json(const struct report *report, const char *list, json_t *item)
{
    json_array_append_new(json_object_get(report->result->json, list), item);
}

/* The lowest exit status above 0 wins. */
static void take_status(const struct report *report, enum clr_verdict_status status)
{
    int code = clr_verdict_code(&(struct clr_verdict){.status = status});

    if (report->result->code && report->result->code <= code)
        return;
    report->result->code = code;
    report->result->status = clr_verdict_name(status);
}

static void report_wrong(const struct report *report, const struct clr_trial *trial,
                         const struct clr_difference_message *at)
{
    const char *const *devices = report->findings->devices.items;
    g_autofree char *line = clr_describe_culprit(at);

    take_status(report, CLR_VERDICT_DIFFERS);
    g_string_append_printf(report->result->text,
                           "%s: device %zu differs wrongly from device %zu\n  %s\n", trial->trace,
                           trial->sides[1] + 1, trial->sides[0] + 1, line);
    if (*at->evidence)
        g_string_append_printf(report->result->text, "  wrong: %s\n", at->evidence);
    clr_append_comment(report->file, "wrong between devices %zu and %zu, and not allowed: %s",
                       trial->sides[0] + 1, trial->sides[1] + 1, line);
    add_json(report, "wrong",
             json_pack("{so so so so so sI so so}", "trace", json_text(trial->trace), "baseline",
                       json_text(devices[trial->sides[0]]), "candidate",
                       json_text(devices[trial->sides[1]]), "kernel", json_text_or_null(at->kernel),
                       "argument", json_text_or_null(at->argument), "launch",
                       (json_int_t)at->launch, "text", json_text(line), "evidence",
                       json_text_or_null(at->evidence)));
}

static void report_fault(const struct report *report, const struct clr_trial *trial)
{
    size_t driver = clr_faulty_side(trial);
    const char *status = clr_verdict_name(trial->found.status);

    take_status(report, trial->found.status);
    g_string_append_printf(report->result->text, "%s: %s on device %zu\n  %s\n", trial->trace,
                           status, driver + 1, trial->found.message);
    clr_append_comment(report->file, "%s on device %zu, which is left out for that trace", status,
                       driver + 1);
    add_json(report, "faults",
             json_pack("{so so ss so}", "trace", json_text(trial->trace), "device",
                       json_text(report->findings->devices.items[driver]), "status", status,
                       "error", json_text(trial->found.message)));
}

static void report_odd_one(const struct report *report, const struct clr_odd_one *odd)
{
    g_autofree char *line =
        g_strdup_printf("%s%s%sthe odd one out is %s", *odd->kernel ? "kernel " : "", odd->kernel,
                        *odd->kernel ? ": " : "", title_of(report, odd->driver));

    g_string_append_printf(report->result->text, "%s\n", line);
    clr_append_comment(report->file, "%s, which is left out there", line);
    add_json(report, "odd_one_out",
             json_pack("{so so so}", "kernel", json_text_or_null(odd->kernel), "device",
                       json_text(report->findings->devices.items[odd->driver]), "name",
                       json_text(report->findings->names[odd->driver])));
}

/* Whole replays may drift apart in a sound program, and `compare` needs no bounds on them. */
static void report_unbounded(const struct report *report, const struct clr_evidence *evidence,
                             const char *reason)
{
    bool is_for_outputs = evidence && evidence->is_for_outputs;
    g_autofree char *name =
        evidence && *evidence->kernel
            ? g_strdup_printf(" for %s.%s", evidence->kernel, evidence->argument)
            : g_strdup("");
    g_autofree char *line = g_strdup_printf(
        "no bound holds%s%s: %s", name,
        is_for_outputs ? " in whole replays, so use `compare --baseline` there" : "", reason);

    if (strstr(report->result->text->str, line))
        return;
    if (!is_for_outputs)
        take_status(report, CLR_VERDICT_INCONCLUSIVE);
    g_string_append_printf(report->result->text, "%s\n", line);
    clr_append_comment(report->file, "%s", line);
    add_json(report, "unbounded",
             json_pack("{so so sb so}", "kernel",
                       json_text_or_null(evidence ? evidence->kernel : ""), "argument",
                       json_text_or_null(evidence ? evidence->argument : ""), "outputs",
                       is_for_outputs, "reason", json_text(reason)));
}

static bool has_rules_for(const GArray *proposal, const struct clr_evidence *evidence)
{
    for (guint i = 0; i < proposal->len; i++) {
        const struct clr_proposed *proposed = &g_array_index(proposal, struct clr_proposed, i);

        if (proposed->evidence->kernel == evidence->kernel &&
            proposed->evidence->argument == evidence->argument && proposed->rules->len)
            return true;
    }
    return false;
}

static void report_trial(const struct report *report, const struct clr_trial *trial)
{
    if (trial->found.has_fault) {
        report_fault(report, trial);
        return;
    }
    for (guint i = 0; i < trial->found.culprits->len; i++)
        report_wrong(report, trial, clr_culprit_at(&trial->found, i));
    if (*trial->found.reason)
        report_unbounded(report, NULL, trial->found.reason);
    for (guint i = 0; i < trial->unsettled->len; i++)
        if (has_rules_for(report->findings->proposal, trial->unsettled->pdata[i]))
            report_unbounded(report, trial->unsettled->pdata[i],
                             "the last replay has left the bounds of the earlier ones");
}

static void report_rules(const struct report *report, const struct clr_proposed *proposed)
{
    const struct clr_evidence *evidence = proposed->evidence;

    if (!proposed->rules->len)
        report_unbounded(report, evidence, proposed->measured);
    for (guint i = 0; i < proposed->rules->len; i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        json_t *kinds = json_array();

        for (size_t kind = 0; kind < CLR_DIFFERENCE_KINDS; kind++)
            if (evidence->kinds[kind])
                json_array_append_new(kinds, json_string(clr_difference_kind_name(kind)));
        clr_append_rule(line, &g_array_index(proposed->rules, struct clr_rule, i), 0);
        add_json(report, "rules",
                 json_pack("{so so sb so so so}", "kernel", json_text(evidence->kernel), "argument",
                           json_text(evidence->argument), "outputs", evidence->is_for_outputs,
                           "rule", json_text(line->str), "kinds", kinds, "measured",
                           json_text(proposed->measured)));
    }
}

static void report_devices(const struct report *report)
{
    const struct clr_bounds_findings *findings = report->findings;

    clr_append_comment(report->file, "`clreplay bounds` proposed these rules from %zu trace%s on:",
                       findings->traces, findings->traces == 1 ? "" : "s");
    for (size_t i = 0; i < findings->devices.count; i++) {
        clr_append_comment(report->file, "  %s", title_of(report, i));
        g_string_append_printf(report->result->text, "%s\n", title_of(report, i));
        add_json(report, "devices",
                 json_pack("{so so}", "device", json_text(findings->devices.items[i]), "name",
                           json_text(findings->names[i])));
    }
    clr_append_comment(report->file, "Each bound is the largest difference seen, times its margin; "
                                     "integers narrower than a long get half of that margin.");
}

char *clr_report_bounds(struct clr_tool_result *result, const struct clr_bounds_findings *findings,
                        const char *output)
{
    struct report report = {.findings = findings, .result = result, .file = g_string_new(NULL)};
    size_t rules;

    result->status = "written";
    result->json = json_pack("{ss so sf s[] s[] s[] s[] s[] s[]}", "status", "", "output",
                             json_text(output), "margin", findings->margin, "devices", "rules",
                             "wrong", "odd_one_out", "faults", "unbounded");
    report_devices(&report);
    for (guint i = 0; i < findings->trials->len; i++)
        report_trial(&report, clr_trial_at(findings, i));
    for (guint i = 0; i < findings->odd_ones->len; i++)
        report_odd_one(&report, &g_array_index(findings->odd_ones, struct clr_odd_one, i));
    for (guint i = 0; i < findings->proposal->len; i++)
        report_rules(&report, &g_array_index(findings->proposal, struct clr_proposed, i));
    clr_append_proposal(report.file, findings->proposal);
    json_object_set_new(result->json, "status", json_string(result->status));
    rules = json_array_size(json_object_get(result->json, "rules"));
    result->summary = g_strdup_printf(
        "wrote %zu rule%s to %s%s", rules, rules == 1 ? "" : "s", output,
        json_array_size(json_object_get(result->json, "wrong")) ? "; none allows what is wrong"
                                                                : "");
    return g_string_free(report.file, false);
}
