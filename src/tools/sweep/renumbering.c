#include "tools/sweep/renumbering.h"

#include "tools/search/coordinates.h"

#include <math.h>

/* A bisection looks at about this many values. */
enum { LOOKS = 32 };

/* An axis of --vary, or the columns of the points file, which move together. */
struct factor {
    size_t first, width; /* among the axes */
    GHashTable *indices; /* by the values of each row: a GArray of the uint64_t that have them */
};

static void add_to_key(GString *key, const char *value)
{
    g_string_append_printf(key, "%zu:%s", strlen(clr_cell_as_given(value)),
                           clr_cell_as_given(value));
}

static const char *key_of_row(GString *key, const struct factor *factor, const struct clr_row *row)
{
    g_string_truncate(key, 0);
    for (size_t i = 0; i < factor->width; i++)
        add_to_key(key, row->cells[1 + factor->first + i]);
    return key->str;
}

static const char *key_at(GString *key, const struct factor *factor, const struct clr_space *space,
                          uint64_t index)
{
    char room[CLR_VALUE_TEXT];

    g_string_truncate(key, 0);
    for (size_t i = 0; i < factor->width; i++)
        add_to_key(key, clr_axis_value(&space->dimensions[factor->first + i].axis, index, room));
    return key->str;
}

/* A long double tells all 64-bit integers apart. */
static long double number_at(const struct clr_axis *axis, uint64_t index)
{
    char room[CLR_VALUE_TEXT];
    const char *text = clr_axis_value(axis, index, room);

    if (isnan(clr_number_in(text)))
        return NAN;
    return strtold(strchr(text, ':') ? strchr(text, ':') + 1 : text, NULL);
}

/* A range can have a billion values, and they only rise or only fall. */
static void bisect_range(const struct factor *factor, const struct clr_space *space, uint64_t begin,
                         uint64_t end)
{
    const struct clr_axis *axis = &space->dimensions[factor->first].axis;
    int sign = number_at(axis, begin) <= number_at(axis, end - 1) ? 1 : -1;
    g_autoptr(GString) found = g_string_new(NULL);
    GHashTableIter iterator;
    void *key;
    void *indices;

    g_hash_table_iter_init(&iterator, factor->indices);
    while (g_hash_table_iter_next(&iterator, &key, &indices)) {
        long double wanted = strtold(strrchr(key, ':') + 1, NULL);
        uint64_t index = begin;

        for (uint64_t above = end; index < above;) {
            uint64_t middle = (index + above) / 2;

            if (sign * number_at(axis, middle) < sign * wanted)
                index = middle + 1;
            else
                above = middle;
        }
        if (index < end && strcmp(key_at(found, factor, space, index), key) == 0)
            g_array_append_val(indices, index);
    }
}

static void find_indices(struct factor *factor, const struct clr_result_table *table,
                         const struct clr_space *space)
{
    const struct clr_axis *axis = &space->dimensions[factor->first].axis;
    g_autoptr(GString) key = g_string_new(NULL);

    factor->indices =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < clr_results_count(table); i++)
        if (!g_hash_table_contains(factor->indices,
                                   key_of_row(key, factor, clr_results_row(table, i))))
            g_hash_table_insert(factor->indices, g_strdup(key->str),
                                g_array_new(false, false, sizeof(uint64_t)));
    for (uint64_t begin = 0, end; begin < axis->count; begin = end) {
        end = clr_axis_next_item(axis, begin);
        if ((end - begin) / LOOKS > g_hash_table_size(factor->indices) &&
            !isnan(number_at(axis, begin))) {
            bisect_range(factor, space, begin, end);
            continue;
        }
        for (uint64_t index = begin; index < end; index++) {
            GArray *indices =
                g_hash_table_lookup(factor->indices, key_at(key, factor, space, index));

            if (indices)
                g_array_append_val(indices, index);
        }
    }
}

/* Of the cells that have the row's values, the row takes the one after those that earlier rows have
 * taken. `taken` counts those, by the first of the cells. */
static uint64_t point_of(const struct clr_row *row, const GArray *factors,
                         const struct clr_space *space, GHashTable *taken)
{
    g_autofree const GArray **choices = g_new(const GArray *, factors->len);
    g_autoptr(GString) key = g_string_new(NULL);
    uint64_t first = 0;
    uint64_t cell = 0;
    size_t turn;

    for (guint i = 0; i < factors->len; i++) {
        const struct factor *factor = &g_array_index(factors, struct factor, i);

        choices[i] = g_hash_table_lookup(factor->indices, key_of_row(key, factor, row));
        if (!choices[i]->len)
            return CLR_NO_POINT;
        first +=
            g_array_index(choices[i], uint64_t, 0) * space->dimensions[factor->first].cell_stride;
    }
    turn = GPOINTER_TO_SIZE(g_hash_table_lookup(taken, GSIZE_TO_POINTER(first)));
    g_hash_table_insert(taken, GSIZE_TO_POINTER(first), GSIZE_TO_POINTER(turn + 1));
    for (guint i = factors->len; i-- > 0; turn /= choices[i]->len)
        cell += g_array_index(choices[i], uint64_t, turn % choices[i]->len) *
                space->dimensions[g_array_index(factors, struct factor, i).first].cell_stride;
    return turn ? CLR_NO_POINT : clr_space_point(space, cell);
}

static void clear_factor(void *factor)
{
    g_hash_table_unref(((struct factor *)factor)->indices);
}

GArray *clr_renumber(const struct clr_result_table *table, const struct clr_space *space)
{
    g_autoptr(GArray) factors = g_array_new(false, false, sizeof(struct factor));
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    GArray *points = g_array_new(false, false, sizeof(uint64_t));

    g_array_set_clear_func(factors, clear_factor);
    for (size_t first = 0; first < space->count;) {
        struct factor factor = {.first = first, .width = first ? 1 : MAX(space->columns, 1)};

        find_indices(&factor, table, space);
        g_array_append_val(factors, factor);
        first += factor.width;
    }
    for (size_t i = 0; i < clr_results_count(table); i++) {
        uint64_t point = point_of(clr_results_row(table, i), factors, space, taken);

        g_array_append_val(points, point);
    }
    return points;
}
