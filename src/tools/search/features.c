#include "tools/search/features.h"

#include <math.h>

enum { MAX_TABULATED_LEVELS = 1024, MAX_PARTS = 3 };

/* Kernels like sizes that fill whole vectors, warps and cache lines. */
static double odd_factor(const char *text, size_t unused)
{
    double number = clr_number_in(text);

    (void)unused;
    if (!(number >= 0 && number <= G_MAXUINT32) || number != floor(number))
        return NAN;
    while (number > 0 && fmod(number, 2) == 0)
        number /= 2;
    return number > 1 ? 2 + log2(number) : 0;
}

static double part_of(const char *text, size_t part)
{
    static const char digits[] = "0123456789";

    for (text += strcspn(text, digits); part; part--) {
        text += strspn(text, digits);
        text += strcspn(text, digits);
    }
    return *text ? log2(1 + (double)g_ascii_strtoull(text, NULL, 10)) : NAN;
}

/* Adds the feature if each level has a value, and not all have the same. */
static void add_tabulated(GArray *features, const struct clr_coordinates *coordinates,
                          struct clr_feature feature, double (*value_of)(const char *, size_t),
                          size_t part)
{
    uint32_t count = coordinates->items[feature.coordinate].count;
    g_autofree double *values = NULL;
    double least = INFINITY;
    double most = -INFINITY;
    char room[CLR_VALUE_TEXT];

    if (count > MAX_TABULATED_LEVELS)
        return;
    values = g_new(double, count);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = value_of(clr_level_text(coordinates, feature.coordinate, i, room), part);
        if (isnan(values[i]))
            return;
        least = MIN(least, values[i]);
        most = MAX(most, values[i]);
    }
    if (least >= most)
        return;
    for (uint32_t i = 0; i < count; i++)
        values[i] = (values[i] - least) / (most - least);
    feature.values = g_steal_pointer(&values);
    g_array_append_val(features, feature);
}

static void add_features(GArray *features, const struct clr_coordinates *coordinates, size_t index)
{
    const struct clr_coordinate *coordinate = &coordinates->items[index];
    struct clr_feature position = {
        .kind = CLR_FEATURE_POSITION, .coordinate = index, .step = 1.0 / (coordinate->count - 1)};
    struct clr_feature identity = {.kind = CLR_FEATURE_IDENTITY, .coordinate = index, .step = 1};
    struct clr_feature alignment = {.kind = CLR_FEATURE_ALIGNMENT, .coordinate = index};
    struct clr_feature part = {.kind = CLR_FEATURE_PART, .coordinate = index};

    if (coordinate->is_ordered || coordinate->count == 2)
        g_array_append_val(features, position);
    if (coordinate->count == 2)
        return;
    if (!clr_is_fine(coordinate))
        g_array_append_val(features, identity);
    if (coordinate->is_ordered)
        add_tabulated(features, coordinates, alignment, odd_factor, 0);
    for (size_t i = 0; !coordinate->is_ordered && i < MAX_PARTS; i++)
        add_tabulated(features, coordinates, part, part_of, i);
}

static void clear_feature(void *feature)
{
    g_free(((struct clr_feature *)feature)->values);
}

GArray *clr_features_new(const struct clr_coordinates *coordinates)
{
    GArray *features = g_array_new(false, false, sizeof(struct clr_feature));

    g_array_set_clear_func(features, clear_feature);
    for (size_t i = 0; i < coordinates->count; i++)
        add_features(features, coordinates, i);
    return features;
}

void clr_features_at(const GArray *features, const uint32_t *levels, double *values)
{
    for (guint i = 0; i < features->len; i++) {
        const struct clr_feature *feature = &g_array_index(features, struct clr_feature, i);
        uint32_t level = levels[feature->coordinate];

        values[i] = feature->values ? feature->values[level] : level * feature->step;
    }
}
