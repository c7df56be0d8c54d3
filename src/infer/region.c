#include "infer/region.h"

#include "patch/literal.h"
#include "patch/target.h"

#include <math.h>

enum { MAX_CORNER_AXES = 8 };

/* A program reads 16x16 as something else than the 256 that it is in an expression. */
static double number_of(const char *text, bool is_variable)
{
    struct clr_number number;
    struct clr_error ignored;
    double real;

    if (is_variable)
        return clr_parse_real(text, &real) ? real : NAN;
    return clr_parse_number(text, &number, &ignored) == 0 ? clr_number_real(number) : NAN;
}

struct value {
    double number;
    uint32_t rank; /* by its first point */
};

static int compare_values(const void *one, const void *other)
{
    double first = ((const struct value *)one)->number;
    double second = ((const struct value *)other)->number;

    return (first > second) - (first < second);
}

static void sort_values(struct clr_region_axis *axis, GArray *values, size_t points)
{
    g_autofree uint32_t *places = g_new(uint32_t, values->len);

    if (axis->is_numeric)
        g_array_sort(values, compare_values);
    for (guint i = 0; i < values->len; i++) {
        places[g_array_index(values, struct value, i).rank] = i;
        g_array_append_val(axis->values, g_array_index(values, struct value, i).number);
    }
    for (size_t i = 0; i < points; i++)
        axis->ranks[i] = places[axis->ranks[i]];
}

static void make_axis(struct clr_region *region, size_t number)
{
    const struct clr_space *space = region->space;
    struct clr_region_axis *axis = &region->axes[number];
    g_autoptr(GHashTable) ranks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(struct value));

    *axis = (struct clr_region_axis){
        .is_variable = clr_is_variable(space->dimensions[number].axis.target),
        .is_numeric = true,
        .values = g_array_new(false, false, sizeof(double)),
        .ranks = g_new(uint32_t, region->points->len),
    };
    for (guint i = 0; i < region->points->len; i++) {
        char room[CLR_VALUE_TEXT];
        const char *text = clr_space_value(
            space, number, clr_space_cell(space, clr_region_point(region, i)), room);
        void *known = NULL;

        if (!g_hash_table_lookup_extended(ranks, text, NULL, &known)) {
            struct value value = {.number = number_of(text, axis->is_variable),
                                  .rank = values->len};

            known = GUINT_TO_POINTER(value.rank);
            axis->is_numeric &= isfinite(value.number) != 0;
            g_hash_table_insert(ranks, g_strdup(text), known);
            g_array_append_val(values, value);
        }
        axis->ranks[i] = GPOINTER_TO_UINT(known);
    }
    sort_values(axis, values, region->points->len);
}

void clr_region_make(struct clr_region *region, const struct clr_space *space, GArray *points)
{
    *region = (struct clr_region){.space = space,
                                  .points = g_array_ref(points),
                                  .axes = g_new(struct clr_region_axis, space->count)};
    for (size_t i = 0; i < space->count; i++) {
        make_axis(region, i);
        if (!region->axes[i].is_variable || !region->axes[i].is_numeric ||
            !clr_region_varies(region, i) || region->input_count == CLR_LAUNCH_INPUT)
            continue;
        region->names[region->input_count] = space->dimensions[i].axis.target;
        region->input_axes[region->input_count++] = i;
    }
}

void clr_region_clear(struct clr_region *region)
{
    for (size_t i = 0; i < region->space->count; i++) {
        g_array_unref(region->axes[i].values);
        g_free(region->axes[i].ranks);
    }
    g_free(region->axes);
    g_array_unref(region->points);
}

struct clr_law_inputs clr_region_inputs(const struct clr_region *region, size_t index)
{
    struct clr_law_inputs inputs = {0};

    for (size_t i = 0; i < region->input_count; i++) {
        const struct clr_region_axis *axis = &region->axes[region->input_axes[i]];

        inputs.at[i] = g_array_index(axis->values, double, axis->ranks[index]);
    }
    return inputs;
}

struct clr_law_inputs clr_region_inputs_at(const struct clr_region *region, uint64_t point)
{
    uint64_t cell = clr_space_cell(region->space, point);
    struct clr_law_inputs inputs = {0};
    char room[CLR_VALUE_TEXT];

    for (size_t i = 0; i < region->input_count; i++)
        inputs.at[i] =
            number_of(clr_space_value(region->space, region->input_axes[i], cell, room), true);
    return inputs;
}

GPtrArray *clr_region_split(const struct clr_region *region, const bool *is_chosen)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);

    for (guint i = 0; i < region->points->len; i++) {
        GArray *part;

        g_string_truncate(key, 0);
        for (size_t j = 0; j < region->space->count; j++)
            if (is_chosen[j])
                g_string_append_printf(key, "%u ", region->axes[j].ranks[i]);
        part = g_hash_table_lookup(known, key->str);
        if (!part) {
            part = g_array_new(false, false, sizeof(uint32_t));
            g_hash_table_insert(known, g_strdup(key->str), part);
            g_ptr_array_add(parts, part);
        }
        g_array_append_vals(part, &(uint32_t){clr_region_point(region, i)}, 1);
    }
    return parts;
}

static void add_point(GArray *points, GHashTable *known, uint64_t point)
{
    if (point != CLR_NO_POINT && g_hash_table_add(known, GSIZE_TO_POINTER(point)))
        g_array_append_vals(points, &(uint32_t){(uint32_t)point}, 1);
}

GArray *clr_points_across(const struct clr_space *space, size_t most)
{
    GArray *points = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    GRand *random = g_rand_new_with_seed(0);
    size_t axes = MIN(space->count, MAX_CORNER_AXES);

    for (unsigned corner = 0; corner < 1U << axes; corner++) {
        uint64_t cell = 0;

        for (size_t i = 0; i < axes; i++)
            if (corner & 1U << i && (i == 0 || i >= space->columns))
                cell += (space->dimensions[i].axis.count - 1) * space->dimensions[i].cell_stride;
        add_point(points, known, clr_space_point(space, cell));
    }
    add_point(points, known, space->points - 1);
    for (size_t i = 0; i < MIN(most, space->points); i++)
        add_point(points, known,
                  space->points <= most
                      ? i
                      : (uint64_t)g_rand_int_range(random, 0, (gint32)space->points));
    g_rand_free(random);
    return points;
}
