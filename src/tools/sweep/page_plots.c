#include "tools/sweep/page_plots.h"

#include "patch/series.h"
#include "points/measure_text.h"
#include "report/markup.h"
#include "report/plot.h"

#include <math.h>

enum { MAX_CURVES = 40, MAX_CURVE_PLOTS = 3 };

static const struct clr_scale *scale_at(const GArray *scales, size_t index)
{
    return &g_array_index(scales, struct clr_scale, index);
}

GArray *clr_scales_of(const struct clr_ranking *ranking)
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

static int by_level(const void *one, const void *other, void *levels)
{
    guint a = ((const guint *)levels)[*(const size_t *)one];
    guint b = ((const guint *)levels)[*(const size_t *)other];

    return (a > b) - (a < b);
}

size_t clr_best_row(const struct clr_ranking *ranking)
{
    g_autoptr(GPtrArray) best = clr_ranking_best(ranking, ranking->maximize, 1);

    return ranking->has_goal && best->len ? (size_t)((const struct clr_row *)best->pdata[0] -
                                                     clr_results_row(&ranking->table, 0))
                                          : SIZE_MAX;
}

/* Returns the index of the best row, or else of one in the middle of each scale. */
static size_t central_row(const struct clr_ranking *ranking, const GArray *scales)
{
    const struct clr_result_table *table = &ranking->table;
    size_t central = clr_best_row(ranking);
    long nearest = LONG_MAX;

    if (central != SIZE_MAX)
        return central;
    for (size_t row = 0; row < clr_results_count(table); row++) {
        long distance = 0;

        for (guint i = 0; i < scales->len; i++)
            distance +=
                labs((long)scale_at(scales, i)->rows[row] - scale_at(scales, i)->levels->len / 2);
        if (clr_results_row(table, row)->is_ok && distance < nearest) {
            nearest = distance;
            central = row;
        }
    }
    return central;
}

GArray *clr_ok_rows(const struct clr_result_table *table)
{
    GArray *rows = g_array_new(false, false, sizeof(size_t));

    for (size_t i = 0; i < clr_results_count(table); i++)
        if (clr_results_row(table, i)->is_ok)
            g_array_append_val(rows, i);
    return rows;
}

void clr_thin_rows(GArray *rows, const struct clr_scale *scale, size_t most)
{
    if (scale)
        g_array_sort_with_data(rows, by_level, scale->rows);
    for (size_t i = 1; rows->len > most && i < most; i++)
        g_array_index(rows, size_t, i) =
            g_array_index(rows, size_t, i * (rows->len - 1) / (most - 1));
    g_array_set_size(rows, (guint)MIN(rows->len, most));
}

char *clr_describe_row(const GArray *scales, size_t row, const struct clr_scale *without,
                       const char *separator)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < scales->len; i++) {
        const struct clr_scale *scale = scale_at(scales, i);

        if (scale != without)
            g_string_append_printf(text, "%s%s=%s", text->len ? separator : "", scale->name,
                                   clr_level_at(scale, scale->rows[row])->tick.text);
    }
    return g_string_free(text, false);
}

/* Hashes count as the number of their first appearance. */
static double *values_of(const struct clr_result_table *table, size_t column, bool is_hash)
{
    g_autoptr(GHashTable) hashes = g_hash_table_new(g_str_hash, g_str_equal);
    double *values = g_new(double, clr_results_count(table));

    for (size_t i = 0; i < clr_results_count(table); i++) {
        const char *const *cells = clr_results_row(table, i)->cells;

        values[i] = clr_row_value(clr_results_row(table, i), column);
        if (!is_hash || !*cells[column])
            continue;
        if (!g_hash_table_contains(hashes, cells[column]))
            g_hash_table_insert(hashes, (void *)cells[column],
                                GUINT_TO_POINTER(g_hash_table_size(hashes)));
        values[i] = GPOINTER_TO_UINT(g_hash_table_lookup(hashes, cells[column]));
    }
    return values;
}

static char *caption_for(const struct clr_plotted *plotted, bool is_hash, bool shows_best)
{
    const char *best = plotted->maximize ? "highest" : "lowest";
    GString *caption =
        g_string_new(is_hash ? "Distinct outputs are numbered as they first appear. " : "");

    if (shows_best)
        g_string_append_printf(caption, "Each place has the %s value over the other parameters. ",
                               best);
    if (plotted->is_goal)
        g_string_append_printf(caption, "The star marks the %s of all.", best);
    return g_string_free(caption, false);
}

static void plot_numbers(GString *page, const struct clr_ranking *ranking, const GArray *scales,
                         size_t column)
{
    const char *name = clr_cell_as_given(ranking->table.header[column]);
    bool is_hash = clr_measure_is_from(name, CLR_FROM_BYTES);
    g_autofree double *values = values_of(&ranking->table, column, is_hash);
    struct clr_plotted plotted = {.name = name,
                                  .count = clr_results_count(&ranking->table),
                                  .values = values,
                                  .maximize = ranking->maximize && column == ranking->column,
                                  .is_goal = ranking->has_goal && column == ranking->column};
    g_autofree char *caption = caption_for(&plotted, is_hash, scales->len > 2);

    plotted.caption = caption;
    if (scales->len > 1)
        clr_plot_heat(page, scale_at(scales, 0), scale_at(scales, 1), &plotted);
    for (guint i = 0; i < scales->len && scales->len != 2; i++)
        clr_plot_line(page, scale_at(scales, i), &plotted);
    if (scales->len == 2 && !is_hash) {
        size_t longer = scale_at(scales, 1)->levels->len > scale_at(scales, 0)->levels->len;

        plotted.caption = NULL;
        clr_plot_lines(page, scale_at(scales, longer), scale_at(scales, 1 - longer), &plotted);
    }
}

static void add_curve(const struct clr_curves *curves, const char *cell, struct clr_curve curve)
{
    char *end;

    curve.begin = curves->values->len;
    for (double value = g_ascii_strtod(cell, &end); end > cell;
         value = g_ascii_strtod(cell, &end)) {
        g_array_append_val(curves->values, value);
        cell = end;
    }
    curve.count = curves->values->len - curve.begin;
    if (curve.count)
        g_array_append_val(curves->curves, curve);
    else
        g_free(curve.title);
}

static void clear_curve(void *curve)
{
    g_free(((struct clr_curve *)curve)->title);
}

static bool differ_only_in(const GArray *scales, const struct clr_scale *scale, size_t one,
                           size_t other)
{
    for (guint i = 0; i < scales->len; i++)
        if (scale_at(scales, i) != scale &&
            scale_at(scales, i)->rows[one] != scale_at(scales, i)->rows[other])
            return false;
    return true;
}

/* Colours say more if nothing else differs, but a search may have left no such line of points.
 * Returns the rows, and gives *caption a text to free. */
static GArray *choose_curves(const struct clr_ranking *ranking, const GArray *scales,
                             const struct clr_scale *colours, char **caption)
{
    g_autoptr(GArray) all = clr_ok_rows(&ranking->table);
    g_autoptr(GArray) line = g_array_new(false, false, sizeof(size_t));
    size_t central = central_row(ranking, scales);
    g_autofree char *others = NULL;
    GArray *rows;

    for (guint i = 0; scales->len > 1 && i < all->len; i++)
        if (differ_only_in(scales, colours, g_array_index(all, size_t, i), central))
            g_array_append_vals(line, &g_array_index(all, size_t, i), 1);
    if (line->len > 1 && 2 * line->len >= colours->levels->len)
        others = clr_describe_row(scales, central, colours, ", ");
    rows = g_array_ref(others ? line : all);
    clr_thin_rows(rows, colours, MAX_CURVES);
    *caption = g_strdup_printf("These are the curves of %u of the %zu points%s%s.", rows->len,
                               clr_results_count(&ranking->table), others ? ", at " : "",
                               others ? others : "");
    return rows;
}

static void plot_series(GString *page, const struct clr_ranking *ranking, const GArray *scales,
                        const struct clr_scale *colours, size_t column)
{
    const struct clr_result_table *table = &ranking->table;
    const char *name = clr_cell_as_given(table->header[column]);
    g_autofree char *series = clr_series_of_measure(name);
    struct clr_numbering numbering = clr_numbering_of_series(series);
    g_autofree char *across =
        numbering.is_of_reads ? g_strdup("read")
        : *series == '@'      ? g_strdup("launch")
                         : g_strdup_printf("launch of %.*s", (int)strcspn(series, "@"), series);
    g_autofree char *caption = NULL;
    g_autoptr(GArray) rows = choose_curves(ranking, scales, colours, &caption);
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct clr_curve));
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    const struct clr_curves curves = {
        .name = name,
        .across = across,
        .caption = rows->len < clr_results_count(table) ? caption : "Each point has a curve.",
        .first = (double)numbering.first,
        .step = (double)numbering.step,
        .curves = list,
        .values = values};

    g_array_set_clear_func(list, clear_curve);
    for (guint i = 0; i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i);

        add_curve(
            &curves, clr_results_row(table, row)->cells[column],
            (struct clr_curve){.row = row, .title = clr_describe_row(scales, row, NULL, ", ")});
    }
    clr_plot_curves(page, colours, &curves);
}

void clr_add_plots(GString *page, const struct clr_ranking *ranking, const GArray *scales,
                   size_t column)
{
    const char *name = clr_cell_as_given(ranking->table.header[column]);

    clr_markup(page, "<section><h2>%s</h2>\n", name);
    if (clr_measure_is_series(name) && !clr_measure_is_from(name, CLR_FROM_BYTES))
        for (guint i = 0; i < MIN(scales->len, MAX_CURVE_PLOTS); i++)
            plot_series(page, ranking, scales, scale_at(scales, i), column);
    else
        plot_numbers(page, ranking, scales, column);
    g_string_append(page, "</section>\n");
}
