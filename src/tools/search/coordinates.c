#include "tools/search/coordinates.h"

#include "patch/literal.h"

#include <math.h>

/* A longer axis is taken as it comes, since it is a range or has been made by a program. */
enum { MAX_SORTED_VALUES = 4096 };

struct value {
    double number;
    uint32_t index;
};

double clr_number_in(const char *value)
{
    const char *size = clr_after_prefix(value, "local:");
    double number;

    if (!size)
        size = clr_after_prefix(value, "zeros:");
    return clr_parse_real(size ? size : value, &number) ? number : NAN;
}

static int compare_values(const void *one, const void *other)
{
    double first = ((const struct value *)one)->number;
    double second = ((const struct value *)other)->number;

    return (first > second) - (first < second);
}

static void rank_values(struct clr_coordinate *coordinate, const struct clr_axis *axis)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(struct value));
    g_autofree uint32_t *first_of = g_new(uint32_t, axis->count);
    char room[CLR_VALUE_TEXT];

    for (uint32_t i = 0; i < axis->count; i++) {
        const char *text = clr_axis_value(axis, i, room);

        if (!g_hash_table_contains(firsts, text)) {
            struct value value = {.number = clr_number_in(text), .index = i};

            g_hash_table_insert(firsts, g_strdup(text), GUINT_TO_POINTER(i));
            g_array_append_val(values, value);
            coordinate->is_ordered &= !isnan(value.number);
        }
        first_of[i] = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, text));
    }
    if (coordinate->is_ordered)
        g_array_sort(values, compare_values);
    coordinate->count = values->len;
    coordinate->levels = g_new0(uint32_t, axis->count);
    coordinate->indices = g_new(uint32_t, values->len);
    for (uint32_t level = 0; level < values->len; level++) {
        coordinate->indices[level] = g_array_index(values, struct value, level).index;
        coordinate->levels[coordinate->indices[level]] = level;
    }
    for (uint32_t i = 0; i < axis->count; i++)
        coordinate->levels[i] = coordinate->levels[first_of[i]];
}

static void clear_coordinate(struct clr_coordinate *coordinate)
{
    g_free(coordinate->levels);
    g_free(coordinate->indices);
}

static void index_rows(struct clr_coordinates *coordinates)
{
    g_autofree uint32_t *levels = g_new(uint32_t, coordinates->columns);

    coordinates->rows =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (size_t row = coordinates->space->dimensions[0].axis.count; row > 0; row--) {
        for (size_t i = 0; i < coordinates->columns; i++)
            levels[i] = coordinates->items[i].levels[row - 1];
        g_hash_table_insert(coordinates->rows,
                            g_bytes_new(levels, coordinates->columns * sizeof *levels),
                            GSIZE_TO_POINTER(row));
    }
}

void clr_coordinates_make(struct clr_coordinates *coordinates, const struct clr_space *space)
{
    *coordinates = (struct clr_coordinates){.space = space,
                                            .items = g_new(struct clr_coordinate, space->count)};
    for (size_t i = 0; i < space->count; i++) {
        const struct clr_axis *axis = &space->dimensions[i].axis;
        struct clr_coordinate made = {
            .axis = i, .count = (uint32_t)axis->count, .is_ordered = true};

        if (i < space->columns || axis->count <= MAX_SORTED_VALUES)
            rank_values(&made, axis);
        if (made.count < 2) {
            clear_coordinate(&made);
            continue;
        }
        coordinates->items[coordinates->count++] = made;
        if (i < space->columns)
            coordinates->columns++;
    }
    if (coordinates->columns)
        index_rows(coordinates);
}

void clr_coordinates_clear(struct clr_coordinates *coordinates)
{
    for (size_t i = 0; i < coordinates->count; i++)
        clear_coordinate(&coordinates->items[i]);
    g_free(coordinates->items);
    g_clear_pointer(&coordinates->rows, g_hash_table_unref);
}

void clr_levels_of(const struct clr_coordinates *coordinates, uint64_t point, uint32_t *levels)
{
    uint64_t cell = clr_space_cell(coordinates->space, point);

    for (size_t i = 0; i < coordinates->count; i++) {
        const struct clr_coordinate *coordinate = &coordinates->items[i];
        uint64_t index = clr_space_index(coordinates->space, coordinate->axis, cell);

        levels[i] = coordinate->levels ? coordinate->levels[index] : (uint32_t)index;
    }
}

static uint32_t index_of(const struct clr_coordinate *coordinate, uint32_t level)
{
    return coordinate->indices ? coordinate->indices[level] : level;
}

uint64_t clr_point_with(const struct clr_coordinates *coordinates, const uint32_t *levels)
{
    const struct clr_dimension *dimensions = coordinates->space->dimensions;
    uint64_t cell = 0;

    if (coordinates->columns) {
        g_autoptr(GBytes) key = g_bytes_new_static(levels, coordinates->columns * sizeof *levels);
        size_t row = GPOINTER_TO_SIZE(g_hash_table_lookup(coordinates->rows, key));

        if (!row)
            return CLR_NO_POINT;
        cell = (row - 1) * dimensions[0].cell_stride;
    }
    for (size_t i = coordinates->columns; i < coordinates->count; i++)
        cell += index_of(&coordinates->items[i], levels[i]) *
                dimensions[coordinates->items[i].axis].cell_stride;
    return clr_space_point(coordinates->space, cell);
}

const char *clr_level_text(const struct clr_coordinates *coordinates, size_t coordinate,
                           uint32_t level, char room[CLR_VALUE_TEXT])
{
    const struct clr_coordinate *item = &coordinates->items[coordinate];

    return clr_axis_value(&coordinates->space->dimensions[item->axis].axis, index_of(item, level),
                          room);
}
