#include "report/scale.h"

#include "patch/literal.h"

#include <math.h>

enum { MAX_LABEL = 24, MAX_NUMBER_LABEL = 8, LABEL_DIGITS = 4 };

static int compare_levels(const void *one, const void *other)
{
    double a = ((const struct clr_level *)one)->number;
    double b = ((const struct clr_level *)other)->number;

    return (a > b) - (a < b);
}

/* The length of the file: and the folders that all levels start with. */
static size_t common_start(const struct clr_scale *scale)
{
    const char *first = clr_level_at(scale, 0)->text;
    size_t length = clr_after_prefix(first, "file:") ? strlen(first) : 0;

    if (!length && strchr(first, '/'))
        length = strlen(first);
    for (guint i = 1; i < scale->levels->len; i++)
        while (strncmp(first, clr_level_at(scale, i)->text, length) != 0)
            length--;
    while (length && first[length - 1] != '/' && first[length - 1] != ':')
        length--;
    return length;
}

/* Names of files differ at their ends, so the middle goes. */
static void write_label(struct clr_tick *tick, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    glong length = g_utf8_strlen(valid, -1);

    if (length <= MAX_LABEL)
        g_strlcpy(tick->text, valid, sizeof tick->text);
    else
        g_snprintf(tick->text, sizeof tick->text, "%.*s…%s",
                   (int)(g_utf8_offset_to_pointer(valid, MAX_LABEL / 3) - valid), valid,
                   g_utf8_offset_to_pointer(valid, length - 2 * MAX_LABEL / 3 + 1));
}

static void place_texts(struct clr_scale *scale)
{
    size_t start = common_start(scale);

    for (guint i = 0; i < scale->levels->len; i++) {
        struct clr_level *level = &g_array_index(scale->levels, struct clr_level, i);

        level->tick.place = (i + 0.5) / scale->levels->len;
        write_label(&level->tick, level->text + start);
    }
}

static void place_numbers(struct clr_scale *scale)
{
    guint count = scale->levels->len;
    g_autofree double *numbers = g_new(double, count);
    double closest = 1;
    int digits;

    g_array_sort(scale->levels, compare_levels);
    for (guint i = 0; i < count; i++) {
        numbers[i] = clr_level_at(scale, i)->number;
        if (i && numbers[i] > numbers[i - 1])
            closest = fmin(closest, (numbers[i] - numbers[i - 1]) / fabs(numbers[i]));
    }
    digits = MAX((int)ceil(-log10(closest)) + 1, LABEL_DIGITS);
    scale->axis = clr_number_axis_for(numbers, count);
    for (guint i = 0; i < count; i++) {
        struct clr_level *level = &g_array_index(scale->levels, struct clr_level, i);

        level->tick.place = clr_number_axis_place(&scale->axis, level->number);
        if (strlen(level->text) > MAX_NUMBER_LABEL || strchr(level->text, 'e'))
            clr_tick_number(&level->tick, level->number, digits);
        else
            g_strlcpy(level->tick.text, level->text, sizeof level->tick.text);
    }
}

void clr_scale_make(struct clr_scale *scale, const char *name, const char *const *texts,
                    size_t count)
{
    g_autoptr(GHashTable) indices = g_hash_table_new(g_str_hash, g_str_equal);

    *scale = (struct clr_scale){.name = name,
                                .levels = g_array_new(false, false, sizeof(struct clr_level)),
                                .rows = g_new(guint, count),
                                .is_numeric = count};
    for (size_t i = 0; i < count; i++) {
        struct clr_level level = {.text = texts[i]};

        if (!g_hash_table_add(indices, (void *)texts[i]))
            continue;
        scale->is_numeric &= clr_parse_real(texts[i], &level.number) && isfinite(level.number);
        g_array_append_val(scale->levels, level);
    }
    if (count)
        (scale->is_numeric ? place_numbers : place_texts)(scale);
    for (guint i = 0; i < scale->levels->len; i++)
        g_hash_table_insert(indices, (void *)clr_level_at(scale, i)->text, GUINT_TO_POINTER(i));
    for (size_t i = 0; i < count; i++)
        scale->rows[i] = GPOINTER_TO_UINT(g_hash_table_lookup(indices, texts[i]));
}

void clr_scale_clear(void *scale)
{
    g_array_unref(((struct clr_scale *)scale)->levels);
    g_free(((struct clr_scale *)scale)->rows);
}

GArray *clr_scale_tile_ticks(const struct clr_scale *scale, size_t most)
{
    GArray *ticks = g_array_new(false, false, sizeof(struct clr_tick));
    size_t count = scale->levels->len;
    size_t stride = MAX((count + most - 1) / most, 1);

    /* A stride that meets both ends gives round numbers on an even grid. */
    for (size_t even = stride; even <= 2 * stride && stride > 1; even++) {
        if ((count - 1) % even == 0) {
            stride = even;
            break;
        }
    }
    for (size_t i = 0; i < count; i += stride) {
        struct clr_tick tick = clr_level_at(scale, i)->tick;

        tick.place = ((double)i + 0.5) / (double)count;
        g_array_append_val(ticks, tick);
    }
    return ticks;
}

/* A few numbers that keep their distance are their own ticks. */
GArray *clr_scale_ticks(const struct clr_scale *scale, size_t most)
{
    GArray *ticks;

    if (!scale->is_numeric)
        return clr_scale_tile_ticks(scale, most);
    for (guint i = 1; i < scale->levels->len; i++)
        if (clr_level_at(scale, i)->tick.place - clr_level_at(scale, i - 1)->tick.place <
            1.0 / (double)most)
            return clr_number_axis_ticks(&scale->axis);
    ticks = g_array_new(false, false, sizeof(struct clr_tick));
    for (guint i = 0; i < scale->levels->len; i++)
        g_array_append_vals(ticks, &clr_level_at(scale, i)->tick, 1);
    return ticks;
}
