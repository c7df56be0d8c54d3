#include "base/outfile.h"
#include "report/comparison_report.h"
#include "report/markup.h"

enum outcome { PASSED, FAILURE, ERROR, SKIPPED, OUTCOMES };

static enum outcome outcome_of(const struct clr_verdict *verdict)
{
    if (verdict->status == CLR_VERDICT_SAME)
        return PASSED;
    if (verdict->status == CLR_VERDICT_UNREADABLE ||
        (verdict->status == CLR_VERDICT_INCONCLUSIVE && !verdict->known))
        return ERROR;
    return clr_verdict_code(verdict) == CLR_FAILED ? FAILURE : SKIPPED;
}

int clr_write_junit(const struct clr_compared *compared, const char *path, struct clr_error *err)
{
    static const char *const tags[] = {
        [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};
    g_autoptr(GString) cases = g_string_new(NULL);
    g_autoptr(GString) file =
        g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    unsigned counts[OUTCOMES] = {0};

    for (guint i = 0; i < compared->verdicts->len; i++) {
        const struct clr_verdict *verdict =
            &g_array_index(compared->verdicts, struct clr_verdict, i);
        g_autofree char *text = clr_describe_verdict(verdict);
        g_autofree char *first_line = g_strndup(text, strcspn(text, "\n"));
        enum outcome outcome = outcome_of(verdict);

        counts[outcome]++;
        clr_markup(cases, "<testcase classname=\"clreplay\" name=\"%s\" time=\"%.3f\">",
                   verdict->trace, verdict->seconds);
        if (outcome != PASSED)
            clr_markup(cases, "<%s message=\"%s%s: %s\">%s\n%s</%s>", tags[outcome],
                       verdict->known ? "known, " : "", clr_verdict_name(verdict->status),
                       first_line, text, verdict->log, tags[outcome]);
        g_string_append(cases, "</testcase>\n");
    }
    clr_markup(file,
               "<testsuite name=\"clreplay compare\" tests=\"%u\" failures=\"%u\" errors=\"%u\" "
               "skipped=\"%u\">\n"
               "<properties><property name=\"baseline\" value=\"%s\"/><property name=\"candidate\" "
               "value=\"%s\"/></properties>\n",
               compared->verdicts->len, counts[FAILURE], counts[ERROR], counts[SKIPPED],
               compared->baseline, compared->candidate);
    g_string_append_printf(file, "%s</testsuite>\n</testsuites>\n", cases->str);
    return clr_write_file(path, file->str, file->len, err);
}
