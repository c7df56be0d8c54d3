#include "report/check_report.h"

void clr_report_check_start(struct clr_tool_result *result)
{
    result->json = json_pack("{s[] s[] sn sb}", "findings", "skipped", "calls", "simulated", false);
}

static void append_finding(GString *text, const struct clr_finding_message *finding)
{
    g_autoptr(GString) place = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(finding->detail, "\n", 0);

    if (finding->program >= 0)
        g_string_append_printf(place, ", program %zd", finding->program);
    if (*finding->kernel)
        g_string_append_printf(place, ", kernel %s", finding->kernel);
    if (finding->has_launch)
        g_string_append_printf(place, ", launch %zu", finding->launch);
    if (*finding->argument)
        g_string_append_printf(place, ", %s%s", *finding->kernel ? "argument " : "",
                               finding->argument);
    if (finding->line)
        g_string_append_printf(place, ", line %zu%s%s", finding->line, *finding->file ? " of " : "",
                               finding->file);
    g_string_append_printf(text, "%s:%s\n  %s\n", finding->rule, place->len ? place->str + 1 : "",
                           finding->message);
    for (char **line = lines; *line; line++)
        g_string_append_printf(text, "    %s\n", *line);
    g_string_append_printf(text, "  fix: %s\n\n", finding->fix);
}

const char *clr_report_finding(struct clr_tool_result *result,
                               const struct clr_finding_message *finding)
{
    size_t start = result->text->len;

    json_array_append_new(
        json_object_get(result->json, "findings"),
        json_pack("{so so so so so so so so so so}", "rule", json_text(finding->rule), "program",
                  finding->program < 0 ? json_null() : json_integer(finding->program), "kernel",
                  json_text_or_null(finding->kernel), "launch",
                  finding->has_launch ? json_integer((json_int_t)finding->launch) : json_null(),
                  "argument", json_text_or_null(finding->argument), "file",
                  json_text_or_null(finding->file), "line",
                  finding->line ? json_integer((json_int_t)finding->line) : json_null(), "message",
                  json_text(finding->message), "detail", json_text_or_null(finding->detail), "fix",
                  json_text(finding->fix)));
    append_finding(result->text, finding);
    return result->text->str + start;
}

static json_t *share(uint64_t wasted, uint64_t total)
{
    return json_pack("{sI sI}", "redundant", (json_int_t)wasted, "total", (json_int_t)total);
}

const char *clr_report_waste(struct clr_tool_result *result, const struct clr_waste_message *waste)
{
    size_t start = result->text->len;

    json_object_set_new(result->json, "calls",
                        json_pack("{so so so}", "arguments_set",
                                  share(waste->redundant_sets, waste->sets), "uploads",
                                  share(waste->redundant_uploads, waste->uploads), "builds",
                                  share(waste->redundant_builds, waste->builds)));
    g_string_append_printf(
        result->text,
        "redundant: %zu of %zu clSetKernelArg calls, %zu of %zu uploads, %zu of %zu builds\n\n",
        waste->redundant_sets, waste->sets, waste->redundant_uploads, waste->uploads,
        waste->redundant_builds, waste->builds);
    return result->text->str + start;
}

void clr_report_skipped(struct clr_tool_result *result, const char *rules, const char *reason)
{
    json_array_append_new(json_object_get(result->json, "skipped"),
                          json_pack("{ss so}", "rules", rules, "reason", json_text(reason)));
}

void clr_report_simulation(struct clr_tool_result *result)
{
    json_object_set_new(result->json, "simulated", json_true());
}

const char *clr_report_check_end(struct clr_tool_result *result)
{
    size_t count = json_array_size(json_object_get(result->json, "findings"));
    size_t start = result->text->len;

    result->status = "clean";
    if (count) {
        result->status = "findings";
        result->code = CLR_FAILED;
    } else if (json_array_size(json_object_get(result->json, "skipped"))) {
        result->status = "inconclusive";
        result->code = CLR_CANNOT_RUN;
    }
    g_string_append_printf(result->text, "%zu finding%s\n", count, count == 1 ? "" : "s");
    return result->text->str + start;
}
