#include "report/plot.h"

#include "clc/types.h"
#include "report/figure.h"
#include "report/markup.h"

#include <math.h>

enum {
    MAX_DOTS = 120,
    MAX_TILES = 80, /* along a side */
    MAX_KEYS = 12,
    NUMBER_TICKS = 12,
    TEXT_TICKS = 26,
    UPRIGHT_TICKS = 16,
    LINE_COLOUR = 0x1f5fa8,
};

/* The last yellow is too light for a line on white. */
#define LIGHTEST_LINE 0.92

/* The best value in each of some places, which is NaN for none, and the row that has it. */
struct bests {
    size_t count;
    double *values;
    size_t *rows;
};

static struct bests new_bests(size_t count)
{
    struct bests bests = {
        .count = count, .values = g_new(double, count), .rows = g_new0(size_t, count)};

    for (size_t i = 0; i < count; i++)
        bests.values[i] = NAN;
    return bests;
}

static void clear_bests(struct bests *bests)
{
    g_free(bests->values);
    g_free(bests->rows);
}

static bool is_better(const struct clr_plotted *plotted, double value, double other)
{
    return isfinite(value) && (isnan(other) || (plotted->maximize ? value > other : value < other));
}

static void offer(struct bests *bests, size_t place, const struct clr_plotted *plotted, size_t row)
{
    if (!is_better(plotted, plotted->values[row], bests->values[place]))
        return;
    bests->values[place] = plotted->values[row];
    bests->rows[place] = row;
}

/* Returns the count if nothing is to be marked. */
static size_t place_of_goal(const struct bests *bests, const struct clr_plotted *plotted)
{
    size_t best = bests->count;

    for (size_t i = 0; plotted->is_goal && i < bests->count; i++)
        if (is_better(plotted, bests->values[i], best < bests->count ? bests->values[best] : NAN))
            best = i;
    return best;
}

static void mark_goal(const struct clr_figure *figure, double across, double up)
{
    g_string_append_printf(figure->svg,
                           "<path class=\"goal\" d=\"M%.1f %.1fm0-10l2.6 6.4 6.9.5-5.3 4.5 1.7 "
                           "6.7-5.9-3.7-5.9 3.7 1.7-6.7-5.3-4.5 6.9-.5z\" fill=\"#d62728\" "
                           "stroke=\"#fff\" pointer-events=\"none\"/>\n",
                           clr_figure_x(figure, across), clr_figure_y(figure, up));
}

static const char *exact_text(double value, char room[CLR_NUMBER_TEXT])
{
    return clr_number_text((struct clr_number){.is_real = true, .real = value}, room);
}

static struct clr_figure_axis axis_of_numbers(const char *name, const struct clr_number_axis *axis)
{
    return (struct clr_figure_axis){
        .name = name, .ticks = clr_number_axis_ticks(axis), .is_log = axis->is_log};
}

static struct clr_figure_axis axis_of_scale(const struct clr_scale *scale, size_t most_texts)
{
    return (struct clr_figure_axis){
        .name = scale->name,
        .ticks = clr_scale_ticks(scale, scale->is_numeric ? NUMBER_TICKS : most_texts),
        .is_log = scale->axis.is_log};
}

/* Values over places that rise. Those that are not finite are left out. */
struct line {
    size_t count;
    const double *places, *values;
    unsigned colour;
    const char *title; /* It may be NULL. */
};

static void add_corner(const struct clr_figure *figure, const struct clr_number_axis *up,
                       const struct line *line, size_t index)
{
    g_string_append_printf(figure->svg, "%.1f,%.1f ", clr_figure_x(figure, line->places[index]),
                           clr_figure_y(figure, clr_number_axis_place(up, line->values[index])));
}

/* Where values share a column of pixels, the line goes through their extremes. */
static void add_line(const struct clr_figure *figure, const struct clr_number_axis *up,
                     const struct line *line)
{
    g_string_append_printf(figure->svg,
                           "<polyline fill=\"none\" stroke=\"#%06x\" stroke-width=\"2\" "
                           "stroke-linejoin=\"round\" points=\"",
                           line->colour);
    for (size_t begin = 0, end = 0; begin < line->count; begin = end) {
        size_t least = begin;
        size_t greatest = begin;

        for (end = begin + 1; isfinite(line->values[begin]) && end < line->count &&
                              line->places[end] - line->places[begin] < 1.0 / CLR_PLOT_WIDTH;
             end++) {
            if (isfinite(line->values[end]) && line->values[end] < line->values[least])
                least = end;
            if (isfinite(line->values[end]) && line->values[end] > line->values[greatest])
                greatest = end;
        }
        if (isfinite(line->values[begin]))
            add_corner(figure, up, line, MIN(least, greatest));
        if (least != greatest)
            add_corner(figure, up, line, MAX(least, greatest));
    }
    clr_markup(figure->svg, "\"><title>%s</title></polyline>\n", line->title ? line->title : "");
}

/* Takes the title. */
static void add_dot(const struct clr_figure *figure, double across, double up, unsigned colour,
                    char *title)
{
    if (!isnan(up))
        clr_markup(figure->svg,
                   "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\" fill=\"#%06x\"><title>%s</title>"
                   "</circle>\n",
                   clr_figure_x(figure, across), clr_figure_y(figure, up), colour, title);
    g_free(title);
}

static double *places_of(const struct clr_scale *scale)
{
    double *places = g_new0(double, scale->levels->len);

    for (guint i = 0; i < scale->levels->len; i++)
        places[i] = clr_level_at(scale, i)->tick.place;
    return places;
}

/* Nothing lies between two texts, so no line joins a few of them. */
static void add_levels(const struct clr_figure *figure, const struct clr_scale *x,
                       const struct clr_number_axis *up, const struct line *line)
{
    char room[CLR_NUMBER_TEXT];

    if (x->is_numeric || line->count > MAX_DOTS)
        add_line(figure, up, line);
    for (size_t i = 0; i < line->count && line->count <= MAX_DOTS; i++)
        add_dot(figure, line->places[i], clr_number_axis_place(up, line->values[i]), line->colour,
                g_strconcat(line->title ? line->title : "", line->title ? ", " : "", x->name, "=",
                            clr_level_at(x, i)->text, ": ", exact_text(line->values[i], room),
                            NULL));
}

void clr_plot_line(GString *page, const struct clr_scale *x, const struct clr_plotted *plotted)
{
    struct bests bests = new_bests(x->levels->len);
    g_autofree double *places = places_of(x);
    struct clr_figure figure = {.kind = "line", .across = axis_of_scale(x, TEXT_TICKS)};
    struct clr_number_axis up;
    size_t goal;

    for (size_t row = 0; row < plotted->count; row++)
        offer(&bests, x->rows[row], plotted, row);
    up = clr_number_axis_for(bests.values, bests.count);
    figure.up = axis_of_numbers(plotted->name, &up);
    clr_figure_begin(&figure);
    add_levels(
        &figure, x, &up,
        &(struct line){
            .count = bests.count, .places = places, .values = bests.values, .colour = LINE_COLOUR});
    goal = place_of_goal(&bests, plotted);
    if (goal < bests.count)
        mark_goal(&figure, places[goal], clr_number_axis_place(&up, bests.values[goal]));
    clr_figure_end(&figure, page, plotted->caption);
    clear_bests(&bests);
}

/* A few texts get the colours of Okabe and Ito, which suggest no order. */
static unsigned colour_of(const struct clr_scale *scale, size_t level)
{
    static const unsigned distinct[] = {0x0072b2, 0xe69f00, 0x009e73, 0xd55e00,
                                        0xcc79a7, 0x56b4e9, 0x000000};
    guint count = scale->levels->len;

    if (count == 1)
        return LINE_COLOUR;
    if (!scale->is_numeric && count <= CLR_COUNT(distinct))
        return distinct[level];
    return clr_colour_at(LIGHTEST_LINE * (count <= MAX_KEYS
                                              ? (double)level / (count - 1)
                                              : clr_level_at(scale, level)->tick.place));
}

static void explain_colours(struct clr_figure *figure, const struct clr_scale *scale)
{
    unsigned colours[MAX_KEYS];

    if (scale->levels->len > MAX_KEYS) {
        clr_figure_colour_bar(figure, axis_of_scale(scale, UPRIGHT_TICKS), LIGHTEST_LINE);
        return;
    }
    for (guint i = 0; i < scale->levels->len; i++)
        colours[i] = colour_of(scale, i);
    clr_figure_key(figure,
                   (struct clr_figure_axis){.name = scale->name,
                                            .ticks = clr_scale_tile_ticks(scale, MAX_KEYS)},
                   colours);
}

void clr_plot_lines(GString *page, const struct clr_scale *x, const struct clr_scale *colours,
                    const struct clr_plotted *plotted)
{
    size_t width = x->levels->len;
    g_autofree double *places = NULL;
    struct clr_figure figure = {.kind = "lines"};
    struct clr_number_axis up;
    struct bests bests;

    if (colours->levels->len > MAX_KEYS)
        return;
    places = places_of(x);
    bests = new_bests(width * colours->levels->len);
    for (size_t row = 0; row < plotted->count; row++)
        offer(&bests, colours->rows[row] * width + x->rows[row], plotted, row);
    up = clr_number_axis_for(bests.values, bests.count);
    figure.across = axis_of_scale(x, TEXT_TICKS);
    figure.up = axis_of_numbers(plotted->name, &up);
    clr_figure_begin(&figure);
    for (guint i = 0; i < colours->levels->len; i++) {
        g_autofree char *title =
            g_strconcat(colours->name, "=", clr_level_at(colours, i)->text, NULL);

        add_levels(&figure, x, &up,
                   &(struct line){.count = width,
                                  .places = places,
                                  .values = bests.values + i * width,
                                  .colour = colour_of(colours, i),
                                  .title = title});
    }
    explain_colours(&figure, colours);
    clr_figure_end(&figure, page, plotted->caption);
    clear_bests(&bests);
}

static struct clr_number_axis axis_of_curves(const struct clr_curves *curves)
{
    struct clr_number_axis axis =
        clr_number_axis_for((void *)curves->values->data, curves->values->len);

    return curves->is_linear && axis.is_log ? (struct clr_number_axis){.high = axis.high} : axis;
}

void clr_plot_curves(GString *page, const struct clr_scale *colours,
                     const struct clr_curves *curves)
{
    const struct clr_curve *all = (void *)curves->curves->data;
    const double *values = (void *)curves->values->data;
    struct clr_number_axis up = axis_of_curves(curves);
    struct clr_number_axis across = {.low = curves->first, .is_whole = true};
    struct clr_figure figure = {.kind = "curves", .up = axis_of_numbers(curves->name, &up)};
    g_autofree double *places = NULL;
    size_t longest = 1;

    for (guint i = 0; i < curves->curves->len; i++)
        longest = MAX(longest, all[i].count);
    across.high = curves->first + (double)(longest - 1) * curves->step;
    places = g_new0(double, longest);
    for (size_t i = 0; i < longest; i++)
        places[i] = clr_number_axis_place(&across, curves->first + (double)i * curves->step);
    figure.across = axis_of_numbers(curves->across, &across);
    clr_figure_begin(&figure);
    for (guint i = 0; i < curves->curves->len; i++) {
        const struct line line = {.count = all[i].count,
                                  .places = places,
                                  .values = values + all[i].begin,
                                  .colour = colour_of(colours, colours->rows[all[i].row]),
                                  .title = all[i].title};

        if (line.count == 1)
            add_dot(&figure, *places, clr_number_axis_place(&up, *line.values), line.colour,
                    g_strdup(line.title));
        else
            add_line(&figure, &up, &line);
    }
    explain_colours(&figure, colours);
    clr_figure_end(&figure, page, curves->caption);
}

struct tiling {
    const struct clr_scale *x, *y;
    size_t across, up;
    struct bests bests;
};

static void add_tiles(const struct clr_figure *figure, const struct tiling *tiling,
                      const struct clr_number_axis *colours)
{
    const struct clr_scale *x = tiling->x;
    const struct clr_scale *y = tiling->y;
    double width = 1.0 / (double)tiling->across;
    double height = 1.0 / (double)tiling->up;
    char room[CLR_NUMBER_TEXT];

    g_string_append(figure->svg, "<g shape-rendering=\"crispEdges\">\n");
    for (size_t i = 0; i < tiling->bests.count; i++) {
        double value = tiling->bests.values[i];
        size_t row = tiling->bests.rows[i];
        size_t line = i / tiling->across;

        if (!isnan(value))
            clr_markup(figure->svg,
                       "<rect class=\"tile\" x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" "
                       "fill=\"#%06x\"><title>%s=%s, %s=%s: %s</title></rect>\n",
                       clr_figure_x(figure, (double)(i % tiling->across) * width),
                       clr_figure_y(figure, (double)(line + 1) * height),
                       width * CLR_PLOT_WIDTH + 0.01, height * CLR_PLOT_HEIGHT + 0.01,
                       clr_colour_at(clr_number_axis_place(colours, value)), x->name,
                       clr_level_at(x, x->rows[row])->text, y->name,
                       clr_level_at(y, y->rows[row])->text, exact_text(value, room));
    }
    g_string_append(figure->svg, "</g>\n");
}

void clr_plot_heat(GString *page, const struct clr_scale *x, const struct clr_scale *y,
                   const struct clr_plotted *plotted)
{
    struct tiling tiling = {.x = x,
                            .y = y,
                            .across = CLAMP(x->levels->len, 1, MAX_TILES),
                            .up = CLAMP(y->levels->len, 1, MAX_TILES)};
    struct clr_figure figure = {
        .kind = "heat",
        .across = {.name = x->name,
                   .ticks = clr_scale_tile_ticks(x, x->is_numeric ? NUMBER_TICKS : TEXT_TICKS)},
        .up = {.name = y->name,
               .ticks = clr_scale_tile_ticks(y, y->is_numeric ? NUMBER_TICKS : UPRIGHT_TICKS)},
        .is_tiled = true};
    struct clr_number_axis colours;
    size_t goal;
    size_t line;

    tiling.bests = new_bests(tiling.across * tiling.up);
    for (size_t row = 0; row < plotted->count; row++)
        offer(&tiling.bests,
              y->rows[row] * tiling.up / y->levels->len * tiling.across +
                  x->rows[row] * tiling.across / x->levels->len,
              plotted, row);
    colours = clr_number_axis_for(tiling.bests.values, tiling.bests.count);
    clr_figure_begin(&figure);
    add_tiles(&figure, &tiling, &colours);
    goal = place_of_goal(&tiling.bests, plotted);
    line = goal / tiling.across;
    if (goal < tiling.bests.count)
        mark_goal(&figure, ((double)(goal % tiling.across) + 0.5) / (double)tiling.across,
                  ((double)line + 0.5) / (double)tiling.up);
    clr_figure_colour_bar(&figure, axis_of_numbers(plotted->name, &colours), 1);
    clr_figure_end(&figure, page, plotted->caption);
    clear_bests(&tiling.bests);
}
