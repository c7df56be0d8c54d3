#include "report/export_report.h"

#include "report/comparison_report.h"
#include "report/host_paths.h"

/* Markdown leaves indented lines as they are. */
static void add_block(GString *report, const char *text)
{
    g_autofree char *shared = clr_text_without_paths(text);
    g_auto(GStrv) lines = g_strsplit_set(shared, "\r\n", 0);

    for (char **line = lines; *line; line++)
        g_string_append_printf(report, "    %s\n", *line);
}

static void add_ending(GString *report, const struct clr_exported_run *run)
{
    if (run->verdict.status == CLR_VERDICT_HUNG)
        g_string_append(report, "\nIt was stopped after its time, and had printed:\n\n");
    else if (run->exit_status > CLR_SIGNALLED)
        g_string_append_printf(report, "\nIt was ended by a signal (%s), and had printed:\n\n",
                               g_strsignal(run->exit_status - CLR_SIGNALLED));
    else
        g_string_append_printf(report, "\nIt exited with %d, and printed:\n\n", run->exit_status);
    add_block(report, run->printed);
}

static void add_run(GString *report, const struct clr_exported_run *run)
{
    g_autofree char *found = clr_describe_failure(&run->verdict);

    g_string_append_printf(report, "The verdict of running this program is **%s**, on:\n\n",
                           clr_verdict_name(run->verdict.status));
    add_block(report, run->device);
    add_ending(report, run);
    if (run->other_verdict)
        g_string_append_printf(
            report, "\nA replay of the trace by clreplay has another verdict there: %s.\n",
            run->other_verdict);
    if (!clr_verdict_fails(&run->verdict) || !*found)
        return;
    g_string_append(report, "\nA replay of the trace by clreplay finds:\n\n");
    add_block(report, found);
}

static bool has_path(const char *text)
{
    g_autofree char *shared = clr_text_without_paths(text);

    return strcmp(shared, text) != 0;
}

bool clr_variable_is_exported(struct clr_texts variables, size_t index)
{
    const char *variable = variables.items[index];

    for (size_t i = index + 1; i < variables.count; i++)
        if (strncmp(variables.items[i], variable, strcspn(variable, "=") + 1) == 0)
            return false;
    return !has_path(variable);
}

static void add_list(GString *report, const char *title, struct clr_texts texts)
{
    if (texts.count)
        g_string_append_printf(report, "\n%s\n\n", title);
    for (size_t i = 0; i < texts.count; i++)
        add_block(report, texts.items[i]);
}

static void add_side(GString *report, const char *program, const struct clr_side_facts *side)
{
    g_autoptr(GPtrArray) set = g_ptr_array_new();
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();

    for (size_t i = 0; i < side->variables.count; i++) {
        if (clr_variable_is_exported(side->variables, i))
            g_ptr_array_add(set, (void *)side->variables.items[i]);
        else if (has_path(side->variables.items[i]))
            g_ptr_array_add(left_out, (void *)side->variables.items[i]);
    }
    g_string_append_printf(report, "\n%s%s\n", program,
                           clr_side_is_plain(side) ? " It changes nothing of the recording." : "");
    add_list(report, "It has these changes, each as TARGET=VALUE:", side->patches);
    add_list(report, "It sets these variables for the driver:", clr_texts_of_array(set));
    add_list(report, "It was run with these too, which it does not set, since they had paths:",
             clr_texts_of_array(left_out));
}

static void add_sides(GString *report, const struct clr_export_facts *facts)
{
    g_string_append(report,
                    "\n## The two sides\n\n`diff baseline.c main.c` shows what sets them apart.\n");
    add_side(report, "`make run` runs `main.c`, the side under test.", &facts->candidate);
    add_side(report,
             "`make run-baseline` runs `baseline.c`, the side that gave the expected values.",
             &facts->baseline);
    if (!facts->baseline_failure) {
        g_string_append(report, "\nIt has passed on the device that gave those.\n");
        return;
    }
    g_string_append(report, "\nIt was not seen to pass:\n\n");
    add_block(report, facts->baseline_failure);
}

char *clr_export_markdown(const struct clr_export_facts *facts, const struct clr_exported_run *run)
{
    GString *report = g_string_new("# OpenCL reproducer\n\n    make run\n\n");
    g_autofree char *unrecorded = clr_summary_unrecorded(facts->summary);
    const char *unchecked = facts->unchecked;
    size_t launches = facts->summary->launches;
    size_t reads = facts->summary->outputs;

    g_string_append_printf(
        report, "`main.c` makes %zu launch%s and %zu read%s, and needs only OpenCL. %s\n", launches,
        launches == 1 ? "" : "es", reads, reads == 1 ? "" : "s",
        facts->makes_calls
            ? "Its calls are those of\na recorded program. It exits with 0 if their statuses, "
              "answers and outputs are as expected, with 1\nif not, with 77 if the platform lacks "
              "something, and with 125 if it cannot tell."
            : "It exits with 0 if the reads give\nthe expected values, with 1 if not or if a call "
              "fails, and with 125 if it cannot tell.");
    g_string_append(report,
                    "`make run DEVICE=\"1 0\"` picks another platform and device.\n\n"
                    "## Expected\n\nThe expected values are from this device and driver:\n\n");
    add_block(report, facts->source);
    g_string_append_printf(report, "\n%s%s## Actual\n\n", unchecked, *unchecked ? "\n" : "");
    if (run->why_not) {
        g_string_append(report, "This program was not run, so nothing is known of it:\n\n");
        add_block(report, run->why_not);
    } else {
        add_run(report, run);
    }
    if (facts->has_baseline_program)
        add_sides(report, facts);
    else if (!clr_side_is_plain(&facts->candidate))
        add_side(report, "## Settings\n\n`make run` runs `main.c`.", &facts->candidate);
    if (unrecorded) {
        g_string_append(report, "\n## Left out\n\nThe program also made these calls:\n\n");
        add_block(report, unrecorded);
    }
    return g_string_free(report, false);
}

void clr_report_export(struct clr_tool_result *result, const char *folder,
                       const struct clr_export_facts *facts, const struct clr_exported_run *run)
{
    GString *summary = g_string_new(NULL);

    clr_report_written(result, folder,
                       json_pack("{so? so? so sI}", "verdict",
                                 run->why_not ? NULL : clr_verdict_json(&run->verdict),
                                 "exit_status",
                                 run->why_not ? NULL : json_integer(run->exit_status), "not_run",
                                 json_text(run->why_not), "in_doubt", (json_int_t)facts->doubts));
    json_object_set_new(result->json, "sides", clr_sides_json(&facts->baseline, &facts->candidate));
    json_object_set_new(result->json, "baseline_passes",
                        facts->has_baseline_program ? json_boolean(!facts->baseline_failure)
                                                    : json_null());
    if (run->why_not)
        g_string_printf(summary, "wrote %s; its program was not run, as %s", folder, run->why_not);
    else
        g_string_printf(summary, "wrote %s; running its program gives the verdict \"%s\", on %s",
                        folder, clr_verdict_name(run->verdict.status), run->device);
    if (facts->has_baseline_program && facts->baseline_failure)
        g_string_append_printf(summary, "; `make run-baseline` was not seen to pass, as %s",
                               facts->baseline_failure);
    else if (facts->has_baseline_program)
        g_string_append(summary, "; `make run-baseline` runs the side that passes");
    if (facts->doubts)
        g_string_append_printf(
            summary,
            "; it leaves %zu of the recorded values unchecked, since a replay on "
            "the recorded driver contradicts them: export with --baseline and a "
            "driver that is right",
            facts->doubts);
    result->summary = g_string_free(summary, false);
}
