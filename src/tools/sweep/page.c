#include "tools/sweep/page.h"

#include "points/measure_text.h"
#include "report/markup.h"
#include "tools/sweep/gallery.h"
#include "tools/sweep/page_plots.h"

enum { MAX_LISTED = 10 };

static const char style[] =
    "code { user-select: all } h2 { margin: 1.6em 0 .5em; overflow-wrap: anywhere }\n"
    "figure { margin: 0 0 1em; break-inside: avoid } .scroll { overflow-x: auto }\n"
    "figcaption { font-size: 13px; opacity: .8 } .best td { white-space: nowrap }\n"
    "svg { display: block; max-width: 100% }\n"
    ".gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(190px, 1fr));\n"
    "  gap: 0 14px; margin-top: 1em } .gallery img { display: block; width: 100%; max-height: "
    "300px;\n"
    "  object-fit: contain } .gallery figcaption { text-align: center; white-space: pre-line;\n"
    "  overflow-wrap: anywhere; opacity: 1 } .coarse { image-rendering: pixelated }\n";

static void add_line(GString *page, const char *tag, const char *const *cells, const bool *is_shown,
                     size_t width)
{
    for (size_t i = 0; i < width; i++)
        if (!is_shown || is_shown[i])
            clr_markup(page, "<%s>%s</%s>", tag, clr_cell_as_given(cells[i]), tag);
}

/* A series is too long for a cell. */
static void add_table(GString *page, const struct clr_result_table *table, const GPtrArray *rows,
                      size_t width)
{
    g_autofree bool *is_shown = g_new(bool, width);

    for (size_t i = 0; i < width; i++)
        is_shown[i] = !clr_measure_is_series(table->header[i]);
    g_string_append(page, "<div class=\"scroll\"><table>\n<tr>");
    add_line(page, "th", table->header, is_shown, width);
    if (table->method_column)
        add_line(page, "th", &table->method_column, NULL, 1);
    if (table->has_devices)
        add_line(page, "th", (const char *[]){CLR_DEVICE_COLUMN}, NULL, 1);
    for (guint i = 0; i < MIN(rows->len, MAX_LISTED); i++) {
        const struct clr_row *row = rows->pdata[i];

        g_string_append(page, "</tr>\n<tr>");
        add_line(page, "td", row->cells, is_shown, width);
        if (table->method_column)
            add_line(page, "td", &row->method, NULL, 1);
        if (table->has_devices)
            add_line(page, "td", (const char *[]){clr_results_device(table, row)}, NULL, 1);
    }
    g_string_append(page, "</tr>\n</table></div>\n");
}

static void add_best(GString *page, const struct clr_ranking *ranking, bool maximize)
{
    g_autoptr(GPtrArray) best = clr_ranking_best(ranking, maximize, MAX_LISTED);
    g_autofree char *flags = best->len ? clr_ranking_flags(ranking, best->pdata[0]) : NULL;

    if (!best->len)
        return;
    clr_markup(page,
               "<section class=\"best\"><h2>Best points: the %s %s</h2>\n<p><code>%s</code></p>\n",
               maximize ? "highest" : "lowest",
               clr_cell_as_given(ranking->table.header[ranking->column]), flags);
    add_table(page, &ranking->table, best, ranking->table.width - 1);
    g_string_append(page, "</section>\n");
}

static void add_introduction(GString *page, const struct clr_ranking *ranking, const GArray *scales,
                             size_t failed)
{
    clr_markup(page, "<p>%zu points, of which %zu failed.", clr_results_count(&ranking->table),
               failed);
    for (guint i = 0; i < scales->len; i++) {
        const struct clr_scale *scale = &g_array_index(scales, struct clr_scale, i);

        if (scale->levels->len > 1)
            clr_markup(page, " <code>%s</code> takes %u values, from %s to %s.", scale->name,
                       scale->levels->len, clr_level_at(scale, 0)->tick.text,
                       clr_level_at(scale, scale->levels->len - 1)->tick.text);
    }
    g_string_append(page, "</p>\n");
    for (guint i = 0; ranking->table.has_devices && i < ranking->label.devices->len; i++)
        clr_markup(page, "<p>Some ran on %s.</p>\n", (char *)ranking->label.devices->pdata[i]);
}

char *clr_make_page(const struct clr_ranking *ranking, const struct clr_sweep *sweep)
{
    const struct clr_result_table *table = &ranking->table;
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    g_autoptr(GArray) scales = clr_scales_of(ranking);
    g_autofree char *title = g_filename_display_basename(ranking->path);
    GString *page = clr_begin_page(title, style);

    for (size_t i = 0; i < clr_results_count(table); i++)
        if (!clr_results_row(table, i)->is_ok)
            g_ptr_array_add(failed, (void *)clr_results_row(table, i));
    add_introduction(page, ranking, scales, failed->len);
    if (ranking->has_goal) {
        clr_add_plots(page, ranking, scales, ranking->column);
        add_best(page, ranking, ranking->maximize);
    }
    for (size_t column = ranking->targets + 1; column + 1 < table->width; column++)
        if (!ranking->has_goal || column != ranking->column)
            clr_add_plots(page, ranking, scales, column);
    if (sweep)
        clr_add_galleries(page, sweep, ranking, scales);
    if (!ranking->has_goal) {
        add_best(page, ranking, false);
        add_best(page, ranking, true);
    }
    if (failed->len) {
        g_string_append(page, "<h2>The first failed points</h2>\n");
        add_table(page, table, failed, table->width);
    }
    g_string_append(page, "</html>\n");
    return g_string_free(page, false);
}

int clr_write_page(const struct clr_ranking *ranking, const struct clr_sweep *sweep,
                   const char *path, struct clr_error *err)
{
    g_autofree char *page = clr_make_page(ranking, sweep);

    return clr_write_file(path, page, strlen(page), err);
}
