#include "tools/check/check.h"

#include "cli/cli.h"

static json_t *findings;
static json_t *skipped;
static json_t *redundant;

static void print_finding(const struct clr_finding_message *finding)
{
    g_autoptr(GString) place = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(finding->detail, "\n", 0);

    if (finding->program >= 0)
        g_string_append_printf(place, ", program %zd", finding->program);
    if (*finding->kernel)
        g_string_append_printf(place, ", kernel %s", finding->kernel);
    if (*finding->argument)
        g_string_append_printf(place, ", %s%s", *finding->kernel ? "argument " : "",
                               finding->argument);
    if (finding->line)
        g_string_append_printf(place, ", line %zu%s%s", finding->line, *finding->file ? " of " : "",
                               finding->file);
    print("%s:%s\n  %s\n", finding->rule, place->str + (place->len > 0), finding->message);
    for (char **line = lines; *line; line++)
        print("    %s\n", *line);
    print("  fix: %s\n\n", finding->fix);
}

static void add_finding(const struct clr_finding_message *finding)
{
    json_array_append_new(
        findings,
        json_pack("{so so so so so so so so so}", "rule", json_text(finding->rule), "program",
                  finding->program < 0 ? json_null() : json_integer(finding->program), "kernel",
                  json_text_or_null(finding->kernel), "argument",
                  json_text_or_null(finding->argument), "file", json_text_or_null(finding->file),
                  "line", finding->line ? json_integer((json_int_t)finding->line) : json_null(),
                  "message", json_text(finding->message), "detail",
                  json_text_or_null(finding->detail), "fix", json_text(finding->fix)));
    if (!wants_json)
        print_finding(finding);
}

static json_t *share(uint64_t wasted, uint64_t total)
{
    return json_pack("{sI sI}", "redundant", (json_int_t)wasted, "total", (json_int_t)total);
}

static void add_waste(const struct clr_waste_message *waste)
{
    redundant = json_pack("{so so so}", "arguments_set", share(waste->redundant_sets, waste->sets),
                          "uploads", share(waste->redundant_uploads, waste->uploads), "builds",
                          share(waste->redundant_builds, waste->builds));
    if (!wants_json)
        print(
            "redundant: %zu of %zu clSetKernelArg calls, %zu of %zu uploads, %zu of %zu builds\n\n",
            waste->redundant_sets, waste->sets, waste->redundant_uploads, waste->uploads,
            waste->redundant_builds, waste->builds);
}

static void add_skipped(const char *rules, const char *reason)
{
    json_array_append_new(skipped,
                          json_pack("{ss so}", "rules", rules, "reason", json_text(reason)));
    say("not checked: %s: %s", rules, reason);
}

int command_check(struct clr_arguments *arguments, struct clr_error *err)
{
    size_t count;

    findings = json_array();
    skipped = json_array();
    if (clr_check(&(struct clr_check){*clr_arguments_operands(arguments), given_session(arguments),
                                      clr_texts_of(clr_arguments_values(arguments, "also")),
                                      add_finding, add_waste, add_skipped},
                  err) < 0)
        return -1;
    count = json_array_size(findings);
    if (wants_json)
        print_json(
            json_pack("{sO sO sO?}", "findings", findings, "skipped", skipped, "calls", redundant));
    else
        print("%zu finding%s\n", count, count == 1 ? "" : "s");
    if (count)
        return CLR_FAILED;
    return json_array_size(skipped) ? CLR_CANNOT_RUN : CLR_OK;
}
