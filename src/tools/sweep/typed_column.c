#include "tools/sweep/typed_column.h"

#include "points/measure_text.h"

#include <errno.h>
#include <glib.h>
#include <math.h>

enum { HEXADECIMAL = 16, DECIMAL = 10 };

/* The rows of a series that differ this much in length are no array. */
enum { MAX_PADDING_FACTOR = 1000 };

union value {
    double real;
    int64_t integer;
    uint64_t natural;
};

/* Returns the end of the value, or NULL if the text does not start with one of the type. */
static const char *parse_value(const struct clr_study_column *column, const char *text,
                               union value *value)
{
    char *end;

    errno = 0;
    if (column->type == CLR_STUDY_REAL)
        value->real = g_ascii_strtod(text, &end);
    else if (column->type == CLR_STUDY_INTEGER)
        value->integer = g_ascii_strtoll(text, &end, DECIMAL);
    else
        value->natural = g_ascii_strtoull(text, &end, column->is_hash ? HEXADECIMAL : DECIMAL);
    if (end == text || (errno && column->type != CLR_STUDY_REAL))
        return NULL;
    return column->type == CLR_STUDY_UNSIGNED && memchr(text, '-', (size_t)(end - text)) ? NULL
                                                                                         : end;
}

static bool parse_cell(const struct clr_study_column *column, const char *cell, union value *row)
{
    if (!*cell && column->role != CLR_STUDY_MEASURE)
        return false;
    for (size_t i = 0; i < column->width; i++) {
        if (!*cell)
            row[i] = column->type == CLR_STUDY_REAL ? (union value){.real = NAN} : (union value){0};
        else if (!(cell = parse_value(column, cell, &row[i])) || (*cell && *cell != ' '))
            return false;
    }
    return !cell[strspn(cell, " ")];
}

/* Gives the column the type, and says whether all cells fit that. */
static bool try_type(struct clr_study_column *column, enum clr_study_type type,
                     const char *const *cells, size_t rows)
{
    union value *values = (void *)column->values;

    column->type = type;
    for (size_t i = 0; i < rows; i++)
        if (!parse_cell(column, cells[i], values + i * column->width))
            return false;
    return true;
}

static bool try_integers(struct clr_study_column *column, const char *const *cells, size_t rows)
{
    return try_type(column, CLR_STUDY_INTEGER, cells, rows) ||
           try_type(column, CLR_STUDY_UNSIGNED, cells, rows);
}

static bool may_be_rounded(const struct clr_study_column *column, size_t rows)
{
    const double *values = column->values;

    for (size_t i = 0; i < rows * column->width; i++)
        if (fabs(values[i]) >= 0x1p53)
            return true;
    return false;
}

static bool try_numbers(struct clr_study_column *column, const char *const *cells, size_t rows)
{
    if (column->is_hash)
        return try_type(column, CLR_STUDY_UNSIGNED, cells, rows);
    /* A float measure that happens to be whole at each point must not change its type. */
    if (column->role == CLR_STUDY_MEASURE && try_type(column, CLR_STUDY_REAL, cells, rows) &&
        !may_be_rounded(column, rows))
        return true;
    return try_integers(column, cells, rows) || try_type(column, CLR_STUDY_REAL, cells, rows);
}

static void take_texts(struct clr_study_column *column, const char *const *cells, size_t rows)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *texts = g_ptr_array_new_null_terminated(1, NULL, true);
    union value *values = (void *)column->values;

    for (size_t i = 0; i < rows; i++) {
        void *number;

        if (!g_hash_table_lookup_extended(numbers, cells[i], NULL, &number)) {
            number = GUINT_TO_POINTER(texts->len);
            g_hash_table_insert(numbers, (void *)cells[i], number);
            g_ptr_array_add(texts, (void *)cells[i]);
        }
        values[i].natural = GPOINTER_TO_UINT(number);
    }
    column->type = CLR_STUDY_TEXT;
    column->is_hash = column->is_series = false;
    column->width = 1;
    column->texts = (const char *const *)g_ptr_array_free(texts, false);
}

static size_t longest_series(const char *const *cells, size_t rows)
{
    size_t longest = 1;
    size_t total = 0;

    for (size_t i = 0; i < rows; i++) {
        size_t length = 1;

        for (const char *space = cells[i]; (space = strchr(space, ' ')); space++)
            length++;
        longest = MAX(longest, length);
        total += length;
    }
    return longest * rows / MAX_PADDING_FACTOR > total ? 1 : longest;
}

struct clr_study_column *clr_typed_column_new(const char *name, enum clr_study_role role,
                                              const char *const *cells, size_t rows)
{
    struct clr_study_column column = {
        .name = name,
        .role = role,
        .is_hash = role == CLR_STUDY_MEASURE && clr_measure_is_from(name, CLR_FROM_BYTES),
        .is_series = role == CLR_STUDY_MEASURE && clr_measure_is_series(name),
    };

    column.width = column.is_series ? longest_series(cells, rows) : 1;
    column.values = g_new(union value, rows * column.width + 1);
    if (role == CLR_STUDY_REMARK || !try_numbers(&column, cells, rows))
        take_texts(&column, cells, rows);
    return g_memdup2(&column, sizeof column);
}

void clr_typed_column_free(void *column)
{
    struct clr_study_column *owned = column;

    g_free((void *)owned->values);
    g_free((void *)owned->texts);
    g_free(owned);
}
