#include "base/outfile.h"
#include "clc/declared.h"
#include "graph/resolve/catalog.h"
#include "graph/source/source.h"
#include "report/backtrace.h"
#include "report/comparison_report.h"
#include "report/host_paths.h"
#include "report/markup.h"
#include "report/viewer_page.h"

#include <math.h>

enum { MAX_SOURCE = 32 << 10, LABELS = 280, PLOT = 380, ROW = 20 };

/* The values of further culprits are left out past this many bytes of the page. */
enum { MAX_VALUES = 48 << 20 };

static const char *class_of(const struct clr_verdict *verdict)
{
    if (verdict->status == CLR_VERDICT_SAME)
        return "same";
    return clr_verdict_code(verdict) == CLR_FAILED ? "fails" : "excused";
}

static void add_kind(GString *page, const struct clr_difference_message *culprit)
{
    const char *kind = clr_difference_kind_name(culprit->kind);

    clr_markup(page, "<span class=\"kind %s\">%s</span>", kind, kind);
}

/* The script fills the place, and `blocks` gets the data for that. */
static void add_values(GString *page, GString *blocks, const char *excerpt)
{
    g_autofree char *id = g_strdup_printf("values%zu", blocks->len);

    if (blocks->len + strlen(excerpt) > MAX_VALUES) {
        g_string_append(page, "<p class=\"note\">The page has no room for these values. Compare "
                              "fewer traces at once, or give bounds for the culprits above.</p>\n");
        return;
    }
    clr_add_packed_block(blocks, id, excerpt);
    clr_markup(page,
               "<div class=\"values\" data-block=\"%s\"><noscript><p class=\"note\">Both sides' "
               "values need JavaScript.</p></noscript></div>\n",
               id);
}

/* The kernel's definitions or, if a macro makes it, the start of its program. */
static void add_source(GString *page, const struct clr_kernel *kernel)
{
    g_autoptr(clr_outline) outline = clr_kernel_outline(kernel->program, kernel->name);
    g_autofree char *definitions = clr_definitions_text(outline, kernel->name);
    g_autofree char *text = g_strndup(*definitions ? definitions : outline->text, MAX_SOURCE);
    bool may_matter = false;
    g_autofree char *options = clr_options_without_paths(kernel->program->options, &may_matter);
    g_autofree char *shown =
        clr_source_without_paths(*text ? text : "The trace has no source for it.", &may_matter);

    clr_markup(page,
               "<details open><summary>Program %zu, built with %s<code>%s</code></summary>\n"
               "<pre class=\"source\">%s</pre></details>\n",
               kernel->program->number, *options ? "" : "no options", options, shown);
}

static void add_culprits(GString *page, GString *blocks, const struct clr_verdict *verdict)
{
    struct clr_error ignored;
    struct clr_reader *reader =
        verdict->culprits->len ? clr_reader_open(verdict->trace, &ignored) : NULL;
    struct clr_catalog catalog = {0};

    if (reader)
        clr_catalog_read(&catalog, reader, &ignored);
    for (guint i = 0; reader && i < verdict->culprits->len; i++) {
        const struct clr_difference_message *culprit = clr_culprit_at(verdict, i);
        g_autofree char *text = clr_describe_culprit(culprit);
        const struct clr_kernel *found = NULL;

        clr_markup(page, "<article><h3>%s ", *culprit->kernel ? culprit->kernel : culprit->command);
        add_kind(page, culprit);
        clr_markup(page, "</h3>\n<p class=\"culprit\">%s</p>\n", text);
        if (*culprit->evidence)
            clr_markup(page, "<p>Evidence: %s.</p>\n", culprit->evidence);
        if (*culprit->excerpt)
            add_values(page, blocks, culprit->excerpt);
        /* Of kernels with one name, the last that had started by then. */
        for (guint j = 0; j < catalog.kernels->len; j++) {
            const struct clr_kernel_entry *entry = catalog.kernels->pdata[j];

            if (strcmp(entry->kernel->name, culprit->kernel) == 0 &&
                entry->first_launch <= culprit->launch)
                found = entry->kernel;
        }
        if (found)
            add_source(page, found);
        g_string_append(page, "</article>\n");
    }
    clr_catalog_clear(&catalog);
    clr_reader_close(reader);
}

/* On a logarithmic scale, with two ticks of `step` doublings on each side of 1. */
static double place_of(double ratio, double step)
{
    return LABELS + PLOT * (2 + fmin(fmax(log2(ratio) / step, -2), 2)) / 4;
}

static double step_for(const GArray *speeds, double limit)
{
    double widest = fmax(log2(limit), 1);

    for (guint i = 0; i < speeds->len; i++)
        widest = fmax(widest, fabs(log2(g_array_index(speeds, struct clr_speed, i).ratio)));
    return ceil(widest / 2);
}

static void add_speeds(GString *page, const GArray *speeds, double limit)
{
    guint height = ROW * speeds->len;
    double step = step_for(speeds, limit);

    g_string_append_printf(
        page,
        "<h3>The candidate's time over the baseline's, with 99%% intervals</h3>\n"
        "<svg class=\"speeds\" role=\"img\" viewBox=\"0 0 900 %u\">\n"
        "<line class=\"limit\" x1=\"%.1f\" x2=\"%.1f\" y2=\"%u\"/>\n",
        height + ROW, place_of(limit, step), place_of(limit, step), height);
    for (int power = -2; power <= 2; power++)
        g_string_append_printf(
            page,
            "<line class=\"grid\" x1=\"%.1f\" x2=\"%.1f\" y2=\"%u\"/>"
            "<text class=\"tick\" x=\"%.1f\" y=\"%u\">%.4g</text>\n",
            place_of(exp2(power * step), step), place_of(exp2(power * step), step), height,
            place_of(exp2(power * step), step), height + ROW - 4, exp2(power * step));
    for (guint i = 0; i < speeds->len; i++) {
        const struct clr_speed *speed = &g_array_index(speeds, struct clr_speed, i);
        guint y = ROW * i + ROW / 2;

        clr_markup(page,
                   "<g class=\"%s\"><text class=\"label\" x=\"%d\" y=\"%u\">%s%.40s</text>"
                   "<line x1=\"%.1f\" x2=\"%.1f\" y1=\"%u\" y2=\"%u\"/><circle cx=\"%.1f\" "
                   "cy=\"%u\" r=\"4\"/>"
                   "<text x=\"%d\" y=\"%u\">%.2f: %.3g s, was %.3g</text></g>\n",
                   speed->slower ? "fails" : "", LABELS - 10, y + 4,
                   speed->is_build ? "build of " : "", speed->name, place_of(speed->low, step),
                   place_of(speed->high, step), y, y, place_of(speed->ratio, step), y,
                   LABELS + PLOT + 10, y + 4, speed->ratio, speed->seconds[1], speed->seconds[0]);
    }
    g_string_append(page, "</svg>\n");
}

/* A page is made to be sent to others, so it has no path from the root of this machine. */
static char *name_of(const struct clr_verdict *verdict)
{
    return g_path_is_absolute(verdict->trace) ? g_path_get_basename(verdict->trace)
                                              : g_strdup(verdict->trace);
}

static void add_row(GString *page, const struct clr_verdict *verdict, guint number)
{
    g_autofree char *name = name_of(verdict);
    const struct clr_difference_message *first = clr_verdict_first(verdict);

    clr_markup(page,
               "<tr><td><a href=\"#trace%u\">%s</a></td><td class=\"%s\">%s%s</td><td>%s</td>",
               number, name, class_of(verdict), clr_verdict_name(verdict->status),
               verdict->known ? " (known)" : "", first ? first->kernel : "");
    g_string_append(page, "<td>");
    if (first)
        add_kind(page, first);
    g_string_append(page, "</td></tr>\n");
}

static void add_section(GString *page, GString *blocks, const struct clr_verdict *verdict,
                        guint number, double limit)
{
    g_autofree char *name = name_of(verdict);
    g_autofree char *message =
        clr_text_without_paths(verdict->has_fault ? verdict->message : verdict->reason);
    g_autofree char *backtrace = clr_describe_backtrace(verdict->backtrace);
    g_autofree char *log = clr_text_without_paths(verdict->log);
    g_autofree char *uncounted = clr_describe_uncounted(verdict);

    if (verdict->status == CLR_VERDICT_SAME && !verdict->speeds->len && !*uncounted)
        return;
    clr_markup(page,
               "<section id=\"trace%u\"><h2>%s: <span class=\"%s\">%s</span></h2>\n<p>%s%s</p>\n",
               number, name, class_of(verdict), clr_verdict_name(verdict->status),
               verdict->on_baseline ? "On the baseline: " : "", message);
    if (*uncounted)
        clr_markup(page, "<pre>%s</pre>\n", uncounted);
    if (*backtrace)
        clr_markup(page, "<pre class=\"backtrace\">%s</pre>\n", backtrace);
    if (*log)
        clr_markup(page, "<pre class=\"log\">%s</pre>\n", log);
    add_culprits(page, blocks, verdict);
    if (verdict->speeds->len)
        add_speeds(page, verdict->speeds, limit);
    g_string_append(page, "</section>\n");
}

/* The sections come in this order, and the first ones get the room for values. */
enum urgency { WRONG, OTHER_FAILURE, NO_FAILURE, URGENCIES };

static enum urgency urgency_of(const struct clr_verdict *verdict)
{
    const struct clr_difference_message *first = clr_verdict_first(verdict);

    if (clr_verdict_code(verdict) != CLR_FAILED)
        return NO_FAILURE;
    return verdict->has_fault || (first && first->kind == CLR_KIND_WRONG) ? WRONG : OTHER_FAILURE;
}

int clr_write_comparison_page(const struct clr_compared *compared, const char *path,
                              struct clr_error *err)
{
    g_autoptr(GString) page = clr_begin_viewer_page(CLR_COMPARISON_PAGE, "Driver comparison");
    g_autoptr(GString) blocks = g_string_new(NULL);
    const struct clr_verdict *verdicts = (void *)compared->verdicts->data;

    clr_markup(page, "<p>Baseline: %s<br>Candidate: %s</p>\n", compared->baseline,
               compared->candidate);
    clr_device_changes_html(page, compared->changes);
    g_string_append(page,
                    "<table class=\"verdicts\">\n"
                    "<tr><th>Trace</th><th>Verdict</th><th>First kernel</th><th>Kind</th></tr>\n");
    for (guint i = 0; i < compared->verdicts->len; i++)
        add_row(page, &verdicts[i], i);
    g_string_append(page, "</table>\n");
    for (enum urgency urgency = 0; urgency < URGENCIES; urgency++)
        for (guint i = 0; i < compared->verdicts->len; i++)
            if (urgency_of(&verdicts[i]) == urgency)
                add_section(page, blocks, &verdicts[i], i, compared->limit);
    clr_add_viewer_script(page, CLR_COMPARISON_PAGE);
    g_string_append_len(page, blocks->str, (gssize)blocks->len);
    g_string_append(page, "</html>\n");
    return clr_write_file(path, page->str, page->len, err);
}
