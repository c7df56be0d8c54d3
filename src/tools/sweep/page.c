#include "tools/sweep/page.h"

#include "points/measure_text.h"
#include "report/markup.h"
#include "report/plot.h"

#include <math.h>

enum { MAX_LISTED = 10 };

static const char style[] =
    "code { user-select: all }\n"
    ".frame { fill: #8881; stroke: #8888 } .tile { shape-rendering: crispEdges }\n"
    ".x, .name { text-anchor: middle } .y { text-anchor: end } .name { font-weight: 600 }\n"
    "polyline { fill: none; stroke: #2b7bd4; stroke-width: 1.5 } circle { fill: #2b7bd4 }\n";

/* `device` is one more cell, or NULL. */
static void add_cells(GString *page, const char *tag, const char *const *cells, size_t count,
                      const char *device)
{
    g_string_append(page, "<tr>");
    for (size_t i = 0; i < count; i++)
        clr_markup(page, "<%s>%s</%s>", tag, clr_cell_as_given(cells[i]), tag);
    if (device)
        clr_markup(page, "<%s>%s</%s>", tag, clr_cell_as_given(device), tag);
    g_string_append(page, "</tr>\n");
}

static void add_table(GString *page, const struct clr_result_table *table, const GPtrArray *rows,
                      size_t width)
{
    g_string_append(page, "<table>\n");
    add_cells(page, "th", table->header, width, table->has_devices ? CLR_DEVICE_COLUMN : NULL);
    for (guint i = 0; i < MIN(rows->len, MAX_LISTED); i++) {
        const struct clr_row *row = rows->pdata[i];

        add_cells(page, "td", row->cells, width, clr_results_device(table, row));
    }
    g_string_append(page, "</table>\n");
}

static void add_best(GString *page, const struct clr_ranking *ranking, bool maximize)
{
    g_autoptr(GPtrArray) best = clr_ranking_best(ranking, maximize, MAX_LISTED);
    g_autofree char *flags = best->len ? clr_ranking_flags(ranking, best->pdata[0]) : NULL;

    if (!best->len)
        return;
    clr_markup(page,
               "<section class=\"best\"><h2>Best points: the %s %s</h2>\n<p><code>%s</code></p>\n",
               maximize ? "highest" : "lowest", ranking->table.header[ranking->column], flags);
    add_table(page, &ranking->table, best, ranking->table.width - 1);
    g_string_append(page, "</section>\n");
}

/* Hashes count as the number of their first appearance. */
static double *values_of(const struct clr_result_table *table, size_t column)
{
    g_autoptr(GHashTable) hashes = clr_measure_is_from(table->header[column], CLR_FROM_BYTES)
                                       ? g_hash_table_new(g_str_hash, g_str_equal)
                                       : NULL;
    double *values = g_new(double, clr_results_count(table));

    for (size_t i = 0; i < clr_results_count(table); i++) {
        const char *const *cells = clr_results_row(table, i)->cells;

        values[i] = clr_row_value(clr_results_row(table, i), column);
        if (!hashes || !*cells[column])
            continue;
        if (!g_hash_table_contains(hashes, cells[column]))
            g_hash_table_insert(hashes, (void *)cells[column],
                                GUINT_TO_POINTER(g_hash_table_size(hashes)));
        values[i] = GPOINTER_TO_UINT(g_hash_table_lookup(hashes, cells[column]));
    }
    return values;
}

static void add_plots(GString *page, const struct clr_ranking *ranking, const GArray *scales,
                      size_t column)
{
    const struct clr_result_table *table = &ranking->table;
    const struct clr_scale *axes = (void *)scales->data;
    g_autofree double *values = values_of(table, column);
    struct clr_series series = {table->header[column], clr_results_count(table), values,
                                ranking->maximize && column == ranking->column};

    clr_markup(page, "<section><h2>%s</h2>\n", series.name);
    if (clr_measure_is_from(series.name, CLR_FROM_BYTES))
        g_string_append(page, "<p>Distinct outputs are numbered as they first appear.</p>\n");
    if (scales->len > 2)
        clr_markup(page, "<p>Each plot shows the %s value over the other parameters.</p>\n",
                   series.maximize ? "highest" : "lowest");
    if (scales->len > 1)
        clr_plot_heat(page, &axes[0], &axes[1], &series);
    for (guint i = 0; i < scales->len && scales->len != 2; i++)
        clr_plot_line(page, &axes[i], &series);
    g_string_append(page, "</section>\n");
}

/* Of the targets that have several values, or else of the last. */
static GArray *scales_of(const struct clr_ranking *ranking)
{
    const struct clr_result_table *table = &ranking->table;
    GArray *scales = g_array_new(false, false, sizeof(struct clr_scale));
    g_autofree const char **texts = g_new(const char *, clr_results_count(table));
    struct clr_scale scale;

    g_array_set_clear_func(scales, clr_scale_clear);
    for (size_t column = 1; column <= ranking->targets; column++) {
        for (size_t i = 0; i < clr_results_count(table); i++)
            texts[i] = clr_cell_as_given(clr_results_row(table, i)->cells[column]);
        clr_scale_make(&scale, clr_cell_as_given(table->header[column]), texts,
                       clr_results_count(table));
        if (scale.levels->len > 1 || (column == ranking->targets && !scales->len))
            g_array_append_val(scales, scale);
        else
            clr_scale_clear(&scale);
    }
    return scales;
}

char *clr_make_page(const struct clr_ranking *ranking)
{
    const struct clr_result_table *table = &ranking->table;
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    g_autoptr(GArray) scales = scales_of(ranking);
    g_autofree char *title = g_filename_display_basename(ranking->path);
    GString *page = clr_begin_page(title, style);

    for (size_t i = 0; i < clr_results_count(table); i++)
        if (!clr_results_row(table, i)->is_ok)
            g_ptr_array_add(failed, (void *)clr_results_row(table, i));
    clr_markup(page, "<p>%zu points, of which %u failed.</p>\n", clr_results_count(table),
               failed->len);
    for (guint i = 0; table->has_devices && i < ranking->label.devices->len; i++)
        clr_markup(page, "<p>Some ran on %s.</p>\n", (char *)ranking->label.devices->pdata[i]);
    if (ranking->column)
        add_plots(page, ranking, scales, ranking->column);
    add_best(page, ranking, ranking->maximize);
    if (!ranking->has_goal)
        add_best(page, ranking, true);
    for (size_t column = ranking->targets + 1; column + 1 < table->width; column++)
        if (column != ranking->column)
            add_plots(page, ranking, scales, column);
    if (failed->len) {
        g_string_append(page, "<h2>The first failed points</h2>\n");
        add_table(page, table, failed, table->width);
    }
    g_string_append(page, "</html>\n");
    return g_string_free(page, false);
}

int clr_write_page(const struct clr_ranking *ranking, const char *path, struct clr_error *err)
{
    g_autofree char *page = clr_make_page(ranking);

    return clr_write_file(path, page, strlen(page), err);
}
