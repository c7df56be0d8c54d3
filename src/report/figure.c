#include "report/figure.h"

#include "report/markup.h"

#include <math.h>

/* LETTER is about the width of a digit. */
enum { TOP = 16, LINE = 22, LETTER = 9, TICK = 5, GAP = 18, BAR = 16, BAR_STEPS = 68, INSET = 12 };

#define INK "#222"
#define SVG_START \
    "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"%s\" role=\"img\" aria-label=\"%s\" " \
    "viewBox=\"0 0 %.0f %.0f\" width=\"%.0f\" font-family=\"Helvetica, Arial, sans-serif\" " \
    "font-size=\"15\" fill=\"" INK "\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"

static const struct clr_tick *tick_at(const struct clr_figure_axis *axis, size_t index)
{
    return &g_array_index(axis->ticks, struct clr_tick, index);
}

static double width_of(const char *text)
{
    return LETTER * (double)g_utf8_strlen(text, -1);
}

static double widest_tick(const struct clr_figure_axis *axis)
{
    double width = 0;

    for (guint i = 0; i < axis->ticks->len; i++)
        width = fmax(width, width_of(tick_at(axis, i)->text));
    return width;
}

static double offset_of(const struct clr_figure *figure, double place, double length)
{
    return figure->is_tiled ? place * length : INSET + place * (length - 2 * INSET);
}

double clr_figure_x(const struct clr_figure *figure, double place)
{
    return figure->left + offset_of(figure, place, CLR_PLOT_WIDTH);
}

double clr_figure_y(const struct clr_figure *figure, double place)
{
    return TOP + CLR_PLOT_HEIGHT - offset_of(figure, place, CLR_PLOT_HEIGHT);
}

/* A name that is longer than its axis gets smaller letters. */
static void add_name(GString *svg, const struct clr_figure_axis *axis, double x, double y,
                     bool is_upright)
{
    g_autofree char *name = g_utf8_make_valid(axis->name, -1);
    g_autofree char *text = g_strconcat(name, axis->is_log ? " (log scale)" : NULL, NULL);
    double room = is_upright ? CLR_PLOT_HEIGHT : CLR_PLOT_WIDTH;

    clr_markup(svg,
               "<text class=\"name\" transform=\"translate(%.0f %.0f) rotate(%d)\" "
               "text-anchor=\"middle\" font-size=\"%.1f\">%s</text>\n",
               x, y, is_upright ? -90 : 0, CLAMP(17 * room / width_of(text), 9, 17), text);
}

static void add_rule(GString *svg, double x, double y, char direction, int length,
                     const char *colour)
{
    g_string_append_printf(svg, "<path d=\"M%.1f %.1f%c%d\" stroke=\"%s\"/>", x, y, direction,
                           length, colour);
}

static bool must_slant(const struct clr_figure_axis *axis)
{
    for (guint i = 1; i < axis->ticks->len; i++)
        if ((tick_at(axis, i)->place - tick_at(axis, i - 1)->place) * CLR_PLOT_WIDTH <
            (width_of(tick_at(axis, i)->text) + width_of(tick_at(axis, i - 1)->text)) / 2 + LETTER)
            return true;
    return false;
}

static void add_ticks(const struct clr_figure *figure, bool slants)
{
    const double base = TOP + CLR_PLOT_HEIGHT;

    for (guint i = 0; i < figure->across.ticks->len; i++) {
        const struct clr_tick *tick = tick_at(&figure->across, i);
        double x = clr_figure_x(figure, tick->place);

        if (!figure->is_tiled)
            add_rule(figure->svg, x, TOP, 'v', CLR_PLOT_HEIGHT, "#eee");
        add_rule(figure->svg, x, base, 'v', TICK, INK);
        clr_markup(figure->svg,
                   "<text class=\"x\" transform=\"translate(%.1f %.0f) rotate(%d)\" "
                   "text-anchor=\"%s\">%s</text>\n",
                   slants ? x + TICK : x, base + (slants ? GAP : LINE), slants ? -45 : 0,
                   slants ? "end" : "middle", tick->text);
    }
    for (guint i = 0; i < figure->up.ticks->len; i++) {
        const struct clr_tick *tick = tick_at(&figure->up, i);
        double y = clr_figure_y(figure, tick->place);

        if (!figure->is_tiled)
            add_rule(figure->svg, figure->left, y, 'h', CLR_PLOT_WIDTH, "#eee");
        add_rule(figure->svg, figure->left, y, 'h', -TICK, INK);
        clr_markup(figure->svg,
                   "<text class=\"y\" x=\"%.0f\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                   figure->left - LETTER, y + TICK, tick->text);
    }
}

void clr_figure_begin(struct clr_figure *figure)
{
    bool slants = must_slant(&figure->across);
    double beside = 2 * LINE + TICK + widest_tick(&figure->up);
    double overhang = widest_tick(&figure->across) * (slants ? M_SQRT1_2 : 0.5);

    figure->svg = g_string_new(NULL);
    figure->left = fmax(beside, overhang);
    figure->right = slants ? GAP : fmax(GAP, overhang);
    figure->bottom = 2 * LINE + GAP + (slants ? overhang - LETTER : 0);
    add_ticks(figure, slants);
    add_name(figure->svg, &figure->across, figure->left + CLR_PLOT_WIDTH / 2.0,
             TOP + CLR_PLOT_HEIGHT + figure->bottom - LETTER, false);
    add_name(figure->svg, &figure->up, figure->left - beside + LINE, TOP + CLR_PLOT_HEIGHT / 2.0,
             true);
}

void clr_figure_end(struct clr_figure *figure, GString *page, const char *caption)
{
    g_autoptr(GString) svg = g_string_new(NULL);
    g_autofree char *label = g_strdup_printf("%s over %s", figure->up.name, figure->across.name);
    g_autofree char *file =
        g_strcanon(g_strdup(label), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '-');
    g_autofree char *encoded = NULL;
    double width = figure->left + CLR_PLOT_WIDTH + figure->right;

    clr_markup(svg, SVG_START, figure->kind, label, width, TOP + CLR_PLOT_HEIGHT + figure->bottom,
               width);
    g_string_append_printf(svg,
                           "%s<rect class=\"frame\" x=\"%.0f\" y=\"%d\" width=\"%d\" height=\"%d\" "
                           "fill=\"none\" stroke=\"" INK "\"/>\n</svg>\n",
                           figure->svg->str, figure->left, TOP, CLR_PLOT_WIDTH, CLR_PLOT_HEIGHT);
    encoded = g_base64_encode((void *)svg->str, svg->len);
    g_string_append_printf(page, "<figure>%s<figcaption>", svg->str);
    clr_markup(page, "%s ", caption ? caption : "");
    g_string_append_printf(page,
                           "<a download=\"%.100s.svg\" href=\"data:image/svg+xml;base64,%s\">Save "
                           "as SVG</a></figcaption></figure>\n",
                           file, encoded);
    g_string_free(figure->svg, true);
    g_array_unref(figure->across.ticks);
    g_array_unref(figure->up.ticks);
}

/* These are samples of viridis, which keeps its order in grey and for the colour-blind. */
unsigned clr_colour_at(double place)
{
    static const unsigned stops[] = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                     0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
    const size_t last = G_N_ELEMENTS(stops) - 1;
    double along = fmin(fmax(place, 0), 1) * (double)last;
    size_t stop = MIN((size_t)along, last - 1);
    unsigned colour = 0;

    for (unsigned shift = 0; shift < 24; shift += 8) {
        double from = stops[stop] >> shift & 0xffU;
        double to = stops[stop + 1] >> shift & 0xffU;

        colour |= (unsigned)lround(from + (to - from) * (along - (double)stop)) << shift;
    }
    return colour;
}

/* The bar runs to the right from the origin of the transform. */
static void add_bar(GString *svg, const char *transform, double top)
{
    const int step = CLR_PLOT_HEIGHT / BAR_STEPS;

    g_string_append_printf(svg, "<g transform=\"%s\" shape-rendering=\"crispEdges\">", transform);
    for (int i = 0; i < BAR_STEPS; i++)
        g_string_append_printf(svg, "<path d=\"M%d 0h%dv%dH%dz\" fill=\"#%06x\"/>", i * step, step,
                               BAR, i * step, clr_colour_at(top * (i + 0.5) / BAR_STEPS));
    g_string_append(svg, "</g>\n");
}

void clr_figure_colour_bar(struct clr_figure *figure, struct clr_figure_axis axis, double top)
{
    double x = figure->left + CLR_PLOT_WIDTH + GAP;
    g_autofree char *transform =
        g_strdup_printf("translate(%.0f %d) rotate(-90)", x, TOP + CLR_PLOT_HEIGHT);

    add_bar(figure->svg, transform, top);
    for (guint i = 0; i < axis.ticks->len; i++) {
        double y = TOP + (1 - CLAMP(tick_at(&axis, i)->place, 0, 1)) * CLR_PLOT_HEIGHT;

        add_rule(figure->svg, x + BAR, y, 'h', TICK, INK);
        clr_markup(figure->svg, "<text class=\"key\" x=\"%.0f\" y=\"%.1f\">%s</text>\n",
                   x + BAR + LETTER, y + TICK, tick_at(&axis, i)->text);
    }
    figure->right = GAP + BAR + widest_tick(&axis) + 2 * LINE;
    add_name(figure->svg, &axis, x + figure->right - GAP - LETTER, TOP + CLR_PLOT_HEIGHT / 2.0,
             true);
    g_array_unref(axis.ticks);
}

void clr_figure_key(struct clr_figure *figure, struct clr_figure_axis axis, const unsigned *colours)
{
    double x = figure->left + CLR_PLOT_WIDTH + GAP;
    g_autofree char *name = g_utf8_make_valid(axis.name, -1);

    clr_markup(figure->svg, "<text class=\"name\" x=\"%.0f\" y=\"%d\">%s</text>\n", x, TOP + BAR,
               name);
    for (guint i = 0; i < axis.ticks->len; i++) {
        guint y = TOP + BAR + (i + 1) * LINE;

        clr_markup(figure->svg,
                   "<path d=\"M%.0f %uh%d\" stroke=\"#%06x\" stroke-width=\"4\"/>"
                   "<text class=\"key\" x=\"%.0f\" y=\"%u\">%s</text>\n",
                   x, y - TICK, LINE, colours[i], x + LINE + LETTER, y, tick_at(&axis, i)->text);
    }
    figure->right = GAP + fmax(width_of(name), LINE + LETTER + widest_tick(&axis)) + LETTER;
    g_array_unref(axis.ticks);
}

void clr_add_lone_colour_bar(GString *page, struct clr_figure_axis axis)
{
    const double margin = 3 * LINE;
    const double width = CLR_PLOT_HEIGHT + 2 * margin;
    g_autofree char *transform = g_strdup_printf("translate(%.0f %d)", margin, LETTER);
    guint stride = (guint)(widest_tick(&axis) * axis.ticks->len / CLR_PLOT_HEIGHT) + 1;

    clr_markup(page, SVG_START, "bar", axis.name, width, 3.0 * LINE + BAR, width);
    add_bar(page, transform, 1);
    for (guint i = 0; i < axis.ticks->len; i += stride) {
        double x = margin + CLAMP(tick_at(&axis, i)->place, 0, 1) * CLR_PLOT_HEIGHT;

        add_rule(page, x, LETTER + BAR, 'v', TICK, INK);
        clr_markup(page,
                   "<text class=\"key\" x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", x,
                   LETTER + BAR + LINE, tick_at(&axis, i)->text);
    }
    add_name(page, &axis, width / 2, 3 * LINE + LETTER, false);
    g_string_append(page, "</svg>\n");
    g_array_unref(axis.ticks);
}
