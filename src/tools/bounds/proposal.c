#include "tools/bounds/proposal.h"

#include "tools/bounds/rule_choice.h"

/* The bounds of a rule start here, unless its names are longer. */
enum { COLUMN = 32 };

static void clear_proposed(void *proposed)
{
    g_array_unref(((struct clr_proposed *)proposed)->rules);
    g_free(((struct clr_proposed *)proposed)->measured);
}

static bool has_kind(const struct clr_evidence *evidence)
{
    for (size_t i = 0; evidence && i < CLR_DIFFERENCE_KINDS; i++)
        if (evidence->kinds[i])
            return true;
    return false;
}

static bool is_wrong(const struct clr_evidence *evidence)
{
    return evidence && evidence->kinds[CLR_KIND_WRONG];
}

static void add(GArray *proposal, const struct clr_evidence *evidence,
                const struct clr_evidence *measures, double margin)
{
    struct clr_proposed proposed = {.evidence = evidence,
                                    .rules = clr_choose_rules(measures, margin)};

    proposed.measured = clr_describe_spread(measures, proposed.rules, margin);
    g_array_append_val(proposal, proposed);
}

static char *bounds_in(const GArray *rules)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < rules->len; i++) {
        struct clr_rule rule = g_array_index(rules, struct clr_rule, i);

        rule.is_for_outputs = false;
        clr_append_rule(text, &rule, 0);
    }
    return g_string_free(text, false);
}

/* A rule for outputs takes the place of the one for commands, and what `reduce` leaves of a trace
 * has a single command's result as its output. So it allows that much too. */
static void add_for_outputs(GArray *proposal, const struct clr_evidence *outputs,
                            const struct clr_evidence *commands, double margin)
{
    g_autoptr(GPtrArray) list = clr_evidence_list_new();
    struct clr_evidence *both = clr_evidence_for(list, outputs->kernel, outputs->argument, true);

    clr_evidence_add(both, outputs);
    if (has_kind(commands)) {
        g_autoptr(GArray) narrow = clr_choose_rules(commands, margin);
        g_autoptr(GArray) wide = NULL;
        g_autofree char *narrow_text = bounds_in(narrow);
        g_autofree char *wide_text = NULL;

        clr_evidence_add(both, commands);
        wide = clr_choose_rules(both, margin);
        wide_text = bounds_in(wide);
        if (strcmp(narrow_text, wide_text) == 0)
            return;
    }
    add(proposal, outputs, both, margin);
}

GArray *clr_propose(const GPtrArray *evidence, double margin)
{
    GArray *proposal = g_array_new(false, false, sizeof(struct clr_proposed));

    g_array_set_clear_func(proposal, clear_proposed);
    for (guint i = 0; i < evidence->len; i++) {
        const struct clr_evidence *one = evidence->pdata[i];

        if (!one->is_for_outputs && has_kind(one) && !is_wrong(one) &&
            !is_wrong(clr_evidence_find(evidence, one->kernel, one->argument, true)))
            add(proposal, one, one, margin);
    }
    for (guint i = 0; i < evidence->len; i++) {
        const struct clr_evidence *one = evidence->pdata[i];
        const struct clr_evidence *commands =
            clr_evidence_find(evidence, one->kernel, one->argument, false);

        if (one->is_for_outputs && one->spreads->len && !is_wrong(one) && !is_wrong(commands))
            add_for_outputs(proposal, one, commands, margin);
    }
    return proposal;
}

void clr_append_comment(GString *text, const char *format, ...)
{
    g_autofree char *words = NULL;
    va_list arguments;

    va_start(arguments, format);
    words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (char *at = words; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    g_string_append_printf(text, "# %s\n", words);
}

static void append_rules(GString *text, const GArray *rules)
{
    for (guint i = 0; i < rules->len; i++) {
        clr_append_rule(text, &g_array_index(rules, struct clr_rule, i), COLUMN);
        g_string_append_c(text, '\n');
    }
}

void clr_append_proposed_rules(GString *text, const GArray *proposal)
{
    for (guint i = 0; i < proposal->len; i++)
        append_rules(text, g_array_index(proposal, struct clr_proposed, i).rules);
}

void clr_append_proposal(GString *text, const GArray *proposal)
{
    for (guint i = 0; i < proposal->len; i++) {
        const struct clr_proposed *proposed = &g_array_index(proposal, struct clr_proposed, i);
        const struct clr_evidence *evidence = proposed->evidence;

        if (!proposed->rules->len)
            continue;
        g_string_append_c(text, '\n');
        for (size_t kind = 0; kind < CLR_DIFFERENCE_KINDS; kind++)
            if (evidence->kinds[kind])
                clr_append_comment(text, "%s: %s", clr_difference_kind_name(kind),
                                   evidence->kinds[kind]);
        if (!has_kind(evidence))
            clr_append_comment(text, "%s: what single commands may differ by adds up in a replay",
                               evidence->varies ? "rounding and races" : "rounding");
        clr_append_comment(text, "%s", proposed->measured);
        append_rules(text, proposed->rules);
    }
}
