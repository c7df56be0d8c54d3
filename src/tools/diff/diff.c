/* Names what two traces do differently. */
#include "report/verdict.h"
#include "tools/diff/commands.h"
#include "tools/diff/pairing.h"
#include "tools/diff/programs.h"
#include "tools/run/tool_call.h"
#include "verify/print_history.h"
#include "verify/printed_lines.h"

/* It takes the values. */
static void add(struct clr_trace_differences *differences, const char *what, const char *title,
                char *one, char *other)
{
    struct clr_trace_difference *difference =
        clr_count_difference(differences, CLR_OF_RESULTS, (struct clr_difference_key){what});

    difference->title = g_strdup(title);
    difference->values[0] = one;
    difference->values[1] = other;
    for (size_t side = 0; side < 2; side++)
        difference->places[side] = g_strdup(title);
}

static void compare_counts(struct clr_trace_differences *differences, const char *what,
                           const char *title, uint64_t one, uint64_t other)
{
    if (one != other)
        add(differences, what, title, g_strdup_printf("%zu", one), g_strdup_printf("%zu", other));
}

static void compare_totals(const struct clr_steps *sides, struct clr_trace_differences *differences)
{
    const struct clr_summary *one = &sides[0].catalog.summary;
    const struct clr_summary *other = &sides[1].catalog.summary;
    g_autofree char *lacking = clr_summary_unrecorded(one);
    g_autofree char *other_lacking = clr_summary_unrecorded(other);

    compare_counts(differences, "queues", "queues in use", sides[0].queues->len,
                   sides[1].queues->len);
    if (sides[0].calls && sides[1].calls)
        compare_counts(differences, "waits", "calls of clWaitForEvents", sides[0].host_waits,
                       sides[1].host_waits);
    compare_counts(differences, "rejected", "calls that the driver rejected", one->rejected,
                   other->rejected);
    if (g_strcmp0(lacking, other_lacking) != 0)
        add(differences, "unrecorded", "calls that were not recorded",
            g_strdup(lacking ? lacking : "none"), g_strdup(other_lacking ? other_lacking : "none"));
    compare_counts(differences, "exit", "the program's exit status", one->exit_status,
                   other->exit_status);
}

static int compare_printed(const struct clr_steps *sides, struct clr_trace_differences *differences,
                           struct clr_error *err)
{
    struct clr_printed_difference found = {0};
    struct clr_print_history second;
    g_autoptr(GBytes) text = NULL;
    int status;

    if (!sides[0].catalog.summary.printed_size && !sides[1].catalog.summary.printed_size)
        return 0;
    status = clr_print_history_read(&second, sides[1].reader, err);
    text = g_bytes_new(second.text->str, second.text->len);
    if (status == 0 && !second.is_cut)
        status = clr_compare_printed(sides[0].reader, (struct clr_printed_texts){.actual = text},
                                     &found, err);
    if (status == 0 && found.outcome == CLR_PRINTED_DIFFERS)
        add(differences, "printed", "printed text", g_strdup(found.missing), g_strdup(found.extra));
    clr_printed_difference_clear(&found);
    clr_print_history_clear(&second);
    return status;
}

static int compare(const struct clr_steps *sides, struct clr_diff_facts *facts,
                   struct clr_tool_result *result, struct clr_error *err)
{
    g_autofree size_t *partners = clr_pair_steps(&sides[0], &sides[1]);
    struct clr_trace_differences differences = clr_trace_differences_new();
    int status = clr_diff_commands(sides, partners, &differences, facts, err);

    for (size_t side = 0; side < 2; side++) {
        const struct clr_header *header = clr_reader_header(sides[side].reader);

        facts->devices[side] =
            clr_describe_device(header->device, header->platform, header->driver);
        facts->launches[side] = sides[side].catalog.summary.launches;
    }
    if (status == 0)
        status = compare_printed(sides, &differences, err);
    if (status == 0) {
        clr_diff_programs(sides, partners, &differences);
        compare_totals(sides, &differences);
        clr_report_diff(result, facts, &differences);
    }
    clr_trace_differences_clear(&differences);
    return status;
}

int clr_diff(struct clr_tool_call *call, const struct clr_diff_options *options,
             struct clr_error *err)
{
    struct clr_diff_facts facts = {.traces = {call->trace, options->other},
                                   .lists_all = options->all};
    struct clr_steps sides[2] = {0};
    int status = options->other ? 0 : clr_fail(err, CLR_BAD_INPUT, "the options have no `other`");

    for (size_t side = 0; side < 2 && status == 0; side++)
        status = clr_steps_read(&sides[side], facts.traces[side], call->session.interrupts, err);
    if (status == 0)
        status = compare(sides, &facts, &call->result, err);
    clr_steps_clear(&sides[0]);
    clr_steps_clear(&sides[1]);
    return status;
}
