#include "report/plot.h"

#include "patch/literal.h"
#include "report/markup.h"

#include <math.h>

enum {
    LEFT = 110,
    TOP = 12,
    WIDTH = 640,
    HEIGHT = 300, /* the frame */
    MARGIN = 130,
    BOTTOM = 56,
    TICKS = 6,
    MAX_DOTS = 200,
    MAX_TILES = 80, /* along a side */
};

struct level {
    const char *text;
    double number;
};

/* The least and the greatest of some values; NaN for none. */
struct range {
    double low, high;
};

static int compare_levels(const void *one, const void *other)
{
    double a = ((const struct level *)one)->number;
    double b = ((const struct level *)other)->number;

    return (a > b) - (a < b);
}

/* Numbers get their own places, on a logarithmic scale if most are small. */
static void place_levels(struct clr_scale *scale, const struct level *levels, size_t count,
                         bool numeric)
{
    double low = levels[0].number;
    double high = levels[count - 1].number;
    bool is_log = low > 0 && levels[(count - 1) / 2].number - low < (high - low) / 6;

    for (size_t i = 0; i < count; i++) {
        double place = count > 1 ? (double)i / (double)(count - 1) : 0.5;

        if (numeric && isfinite(high - low) && high > low)
            place = is_log ? log(levels[i].number / low) / log(high / low)
                           : (levels[i].number - low) / (high - low);
        g_ptr_array_add(scale->levels, (void *)levels[i].text);
        g_array_append_val(scale->places, place);
    }
}

void clr_scale_make(struct clr_scale *scale, const char *name, const char *const *texts,
                    size_t count)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(struct level));
    bool numeric = true;

    *scale = (struct clr_scale){name, g_ptr_array_new(), g_array_new(false, false, sizeof(double)),
                                g_new(guint, count)};
    for (size_t i = 0; i < count; i++) {
        struct level level = {texts[i]};

        if (!g_hash_table_add(numbers, (void *)texts[i]))
            continue;
        numeric &= clr_parse_real(texts[i], &level.number) && isfinite(level.number);
        g_array_append_val(levels, level);
    }
    if (numeric)
        g_array_sort(levels, compare_levels);
    if (count)
        place_levels(scale, (void *)levels->data, levels->len, numeric);
    for (guint i = 0; i < levels->len; i++)
        g_hash_table_insert(numbers, scale->levels->pdata[i], GUINT_TO_POINTER(i));
    for (size_t i = 0; i < count; i++)
        scale->rows[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, texts[i]));
}

void clr_scale_clear(void *scale)
{
    g_ptr_array_unref(((struct clr_scale *)scale)->levels);
    g_array_unref(((struct clr_scale *)scale)->places);
    g_free(((struct clr_scale *)scale)->rows);
}

static void widen(struct range *range, double value)
{
    if (isfinite(value))
        *range = (struct range){fmin(range->low, value), fmax(range->high, value)};
}

static struct range *new_ranges(size_t count)
{
    struct range *ranges = g_new0(struct range, count);

    for (size_t i = 0; i < count; i++)
        ranges[i] = (struct range){NAN, NAN};
    return ranges;
}

static double best_of(struct range range, const struct clr_series *series)
{
    return series->maximize ? range.high : range.low;
}

static struct range span_of_best(const struct range *ranges, size_t count,
                                 const struct clr_series *series)
{
    struct range all = {NAN, NAN};

    for (size_t i = 0; i < count; i++)
        widen(&all, best_of(ranges[i], series));
    return all;
}

static double share_of(struct range range, double value)
{
    return range.high > range.low ? (value / 2 - range.low / 2) / (range.high / 2 - range.low / 2)
                                  : 0.5;
}

static void begin_plot(GString *page, const char *kind, const char *across, const char *up)
{
    clr_markup(page,
               "<svg class=\"%s\" role=\"img\" aria-label=\"%s over %s\" viewBox=\"0 0 %d %d\">\n"
               "<rect class=\"frame\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n"
               "<text class=\"name\" x=\"%d\" y=\"%d\">%s</text>\n"
               "<text class=\"name\" transform=\"translate(14 %d) rotate(-90)\">%s</text>\n",
               kind, up, across, LEFT + WIDTH + MARGIN, TOP + HEIGHT + BOTTOM, LEFT, TOP, WIDTH,
               HEIGHT, LEFT + WIDTH / 2, TOP + HEIGHT + BOTTOM - 10, across, TOP + HEIGHT / 2, up);
}

static void add_tick(GString *page, bool across, double place, const char *text)
{
    g_autofree char *brief = g_utf8_make_valid(text, MIN((gssize)strlen(text), 14));

    clr_markup(page, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">%s</text>\n", across ? "x" : "y",
               across ? LEFT + place * WIDTH : LEFT - 6,
               across ? TOP + HEIGHT + 18 : TOP + (1 - place) * HEIGHT + 4, brief);
}

/* `tiled` levels lie side by side, whatever their numbers. */
static void add_level_ticks(GString *page, bool across, const struct clr_scale *scale, bool tiled)
{
    double last = -1;

    for (guint i = 0; i < scale->levels->len; i++) {
        double place =
            tiled ? (i + 0.5) / scale->levels->len : g_array_index(scale->places, double, i);

        if (place - last >= 0.999 / (across ? TICKS : 2 * TICKS)) {
            add_tick(page, across, place, scale->levels->pdata[i]);
            last = place;
        }
    }
}

static double height_of(struct range all, double value)
{
    return TOP + (0.97 - 0.94 * share_of(all, value)) * HEIGHT;
}

/* A line with more levels than pixels goes through the extremes of each column. */
static void add_line(GString *page, const struct clr_scale *x, const struct range *levels,
                     const struct clr_series *series, struct range all)
{
    g_autofree struct range *columns = new_ranges(WIDTH + 1);

    for (guint i = 0; i < x->levels->len; i++)
        widen(&columns[lround(g_array_index(x->places, double, i) * WIDTH)],
              best_of(levels[i], series));
    g_string_append(page, "<polyline points=\"");
    for (int i = 0; i <= WIDTH; i++) {
        if (!isnan(columns[i].low))
            g_string_append_printf(page, "%d,%.1f ", LEFT + i, height_of(all, columns[i].low));
        if (columns[i].high > columns[i].low)
            g_string_append_printf(page, "%d,%.1f ", LEFT + i, height_of(all, columns[i].high));
    }
    g_string_append(page, "\"/>\n");
}

void clr_plot_line(GString *page, const struct clr_scale *x, const struct clr_series *series)
{
    g_autofree struct range *levels = new_ranges(x->levels->len);
    char text[CLR_NUMBER_TEXT];
    struct range all;

    for (size_t i = 0; i < series->count; i++)
        widen(&levels[x->rows[i]], series->values[i]);
    all = span_of_best(levels, x->levels->len, series);
    begin_plot(page, "line", x->name, series->name);
    add_level_ticks(page, true, x, false);
    for (int i = 0; i < (all.high > all.low ? TICKS : !isnan(all.low)); i++) {
        double share = i / (TICKS - 1.0);
        double value = all.low * (1 - share) + all.high * share;

        g_snprintf(text, sizeof text, "%.6g", value);
        add_tick(page, false, 1 - (height_of(all, value) - TOP) / HEIGHT, text);
    }
    add_line(page, x, levels, series, all);
    for (guint i = 0; i < x->levels->len && x->levels->len <= MAX_DOTS; i++)
        if (!isnan(levels[i].low))
            clr_markup(
                page, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>%s=%s: %s</title></circle>\n",
                LEFT + g_array_index(x->places, double, i) * WIDTH,
                height_of(all, best_of(levels[i], series)), x->name, (char *)x->levels->pdata[i],
                clr_number_text((struct clr_number){true, best_of(levels[i], series)}, text));
    g_string_append(page, "</svg>\n");
}

/* From dark blue over green to yellow, ever lighter. */
static unsigned colour_of(double share)
{
    static const double stops[][3] = {{45, 20, 95}, {30, 140, 140}, {250, 230, 60}};
    size_t stop = share > 0.5;
    unsigned colour = 0;

    for (size_t i = 0; i < 3; i++)
        colour = colour << 8 | (unsigned)(stops[stop][i] + (stops[stop + 1][i] - stops[stop][i]) *
                                                               (2 * share - (double)stop));
    return colour;
}

static void add_legend(GString *page, struct range all)
{
    enum { STEPS = 20, AT = LEFT + WIDTH + 16 };

    for (int i = 0; i < STEPS && !isnan(all.low); i++)
        g_string_append_printf(
            page, "<rect x=\"%d\" y=\"%d\" width=\"14\" height=\"%d\" fill=\"#%06x\"/>\n", AT,
            TOP + i * HEIGHT / STEPS, HEIGHT / STEPS, colour_of(1 - i / (STEPS - 1.0)));
    if (!isnan(all.low))
        g_string_append_printf(
            page, "<text x=\"%d\" y=\"%d\">%.6g</text><text x=\"%d\" y=\"%d\">%.6g</text>\n",
            AT + 20, TOP + 10, all.high, AT + 20, TOP + HEIGHT, all.low);
}

void clr_plot_heat(GString *page, const struct clr_scale *x, const struct clr_scale *y,
                   const struct clr_series *series)
{
    size_t across = CLAMP(x->levels->len, 1, MAX_TILES);
    size_t up = CLAMP(y->levels->len, 1, MAX_TILES);
    g_autofree struct range *tiles = new_ranges(across * up);
    g_autofree size_t *rows = g_new0(size_t, across * up); /* the best of each tile */
    char text[CLR_NUMBER_TEXT];
    struct range all;

    for (size_t i = 0; i < series->count; i++) {
        size_t tile =
            y->rows[i] * up / y->levels->len * across + x->rows[i] * across / x->levels->len;

        widen(&tiles[tile], series->values[i]);
        rows[tile] = best_of(tiles[tile], series) == series->values[i] ? i : rows[tile];
    }
    all = span_of_best(tiles, across * up, series);
    begin_plot(page, "heat", x->name, y->name);
    add_level_ticks(page, true, x, true);
    add_level_ticks(page, false, y, true);
    for (size_t i = 0; i < across * up; i++) {
        double value = best_of(tiles[i], series);
        size_t line = i / across;

        if (!isnan(value))
            clr_markup(page,
                       "<rect class=\"tile\" x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" "
                       "fill=\"#%06x\"><title>%s=%s, %s=%s: %s</title></rect>\n",
                       LEFT + (double)(i % across * WIDTH) / (double)across,
                       TOP + (double)((up - 1 - line) * HEIGHT) / (double)up,
                       WIDTH / (double)across, HEIGHT / (double)up, colour_of(share_of(all, value)),
                       x->name, (char *)x->levels->pdata[x->rows[rows[i]]], y->name,
                       (char *)y->levels->pdata[y->rows[rows[i]]],
                       clr_number_text((struct clr_number){true, value}, text));
    }
    add_legend(page, all);
    g_string_append(page, "</svg>\n");
}
