#include "tools/sweep/host_view.h"

#include "graph/source/source.h"
#include "tools/sweep/recorded_row.h"

#include <math.h>

/* Of more reads than these, it takes some from the first to the last. */
enum { MAX_SMALL_READS = 48, MAX_LARGE_READS = 12, SMALL_READ = 64, MAX_ELEMENTS = 8 };
enum { LAST_CHANGES = 3 };

/* A conserved sum wanders by less than this share, and no threshold is likely to lie so near. */
static const double negligible = 1e-6;

enum direction { LOWEST, HIGHEST, NOT_A_NUMBER, DIRECTIONS };

/* For NOT_A_NUMBER the value is 1 if there was one. All grow outwards, so LOWEST is negated. */
struct extreme {
    double of_runs, of_rows;
    uint32_t point; /* that of the row */
};

struct column {
    size_t read;
    bool is_hash;
    struct extreme extremes[DIRECTIONS];
};

struct clr_host_view {
    const struct clr_sweep *sweep;
    GPtrArray *measures;
    GArray *columns;
    struct clr_rows runs;
    GHashTable *run_rows; /* It has each run's row by its point. */
};

static void add_column(struct clr_host_view *view, size_t read, char *measure)
{
    struct column column = {.read = read, .is_hash = g_str_has_prefix(measure, "hash")};

    for (int i = 0; i < DIRECTIONS; i++)
        column.extremes[i].of_runs = column.extremes[i].of_rows = -INFINITY;
    g_array_append_val(view->columns, column);
    g_ptr_array_add(view->measures, measure);
}

/* Floats have the order of their bits as integers, so those serve for a struct too. */
static const struct clr_scalar *element_of(const struct clr_output_entry *output)
{
    struct clr_type type = clr_guess_type(output->origin.program, output->origin.type, 0);

    if (type.scalar && output->size % type.scalar->size == 0)
        return type.scalar;
    return clr_type_parse(output->size % sizeof(int32_t) == 0 ? "int" : "uchar").scalar;
}

static void add_read(struct clr_host_view *view, size_t read, const struct clr_output_entry *output)
{
    static const char *const functions[] = {"min", "max", "sum", "l2"};
    const struct clr_scalar *element = element_of(output);
    size_t count = output->size / element->size;

    add_column(view, read, g_strdup_printf("hash(read%zu)", read));
    for (size_t i = 0; count <= MAX_ELEMENTS && i < count; i++)
        add_column(view, read, g_strdup_printf("read%zu:%s[%zu]", read, element->name, i));
    for (size_t i = 0; count > MAX_ELEMENTS && i < CLR_COUNT(functions); i++)
        add_column(view, read,
                   g_strdup_printf("%s(read%zu:%s)", functions[i], read, element->name));
}

/* A loop that waits for convergence looks at the change between two reads. */
static void add_change(struct clr_host_view *view, const struct clr_output_entry *all,
                       size_t before, size_t after)
{
    const char *type = element_of(&all[after])->name;

    if (all[before].size == all[after].size)
        add_column(
            view, after,
            g_strdup_printf("abs(l2(read%zu:%s)-l2(read%zu:%s))", after, type, before, type));
}

static void add_reads(struct clr_host_view *view, const GArray *outputs, bool small, size_t most)
{
    const struct clr_output_entry *all = (void *)outputs->data;
    g_autoptr(GArray) reads = g_array_new(false, false, sizeof(size_t));

    for (size_t i = 0; i < outputs->len; i++)
        if (all[i].size && (all[i].recorded || all[i].hashed) &&
            (all[i].size <= SMALL_READ) == small)
            g_array_append_val(reads, i);
    most = MIN(most, reads->len);
    for (size_t i = 0; i < most; i++) {
        size_t read = g_array_index(reads, size_t, i ? i * (reads->len - 1) / (most - 1) : 0);

        add_read(view, read, &all[read]);
    }
    for (size_t i = MAX(reads->len, LAST_CHANGES + 1) - LAST_CHANGES; i < reads->len; i++)
        add_change(view, all, g_array_index(reads, size_t, i - 1), g_array_index(reads, size_t, i));
}

struct clr_host_view *clr_host_view_new(const struct clr_sweep *sweep,
                                        const struct clr_catalog *catalog)
{
    struct clr_host_view *view = g_new(struct clr_host_view, 1);

    *view = (struct clr_host_view){.sweep = sweep,
                                   .measures = g_ptr_array_new_null_terminated(1, g_free, true),
                                   .columns = g_array_new(false, false, sizeof(struct column)),
                                   .run_rows = g_hash_table_new(NULL, NULL)};
    add_reads(view, catalog->outputs, true, MAX_SMALL_READS);
    add_reads(view, catalog->outputs, false, MAX_LARGE_READS);
    view->runs = clr_rows_new(view->measures->len);
    return view;
}

void clr_host_view_free(struct clr_host_view *view)
{
    if (!view)
        return;
    g_ptr_array_unref(view->measures);
    g_array_unref(view->columns);
    clr_rows_clear(&view->runs);
    g_hash_table_unref(view->run_rows);
    g_free(view);
}

struct clr_texts clr_host_view_measures(const struct clr_host_view *view)
{
    return clr_texts_of_array(view->measures);
}

static double outwards(struct clr_number number, enum direction direction)
{
    double value = clr_number_real(number);

    if (direction == NOT_A_NUMBER)
        return isnan(value) ? 1 : -INFINITY;
    return direction == LOWEST ? -value : value;
}

int clr_host_view_add_run(struct clr_host_view *view, uint32_t point, const char *trace,
                          struct clr_error *err)
{
    struct clr_sweep_settings settings = {.options.measures = (void *)view->measures->pdata};
    struct clr_recorded_point recorded = {
        .settings = &settings, .space = &view->sweep->space, .point = point, .trace = trace};
    size_t row = clr_rows_count(&view->runs);

    if (!trace || !view->measures->len) {
        clr_rows_resize(&view->runs, row + 1);
        view->runs.outcomes->data[row] = trace ? CLR_ROW_OK : CLR_ROW_FAILED;
    } else if (clr_add_recorded_row(&view->runs, &recorded, err) < 0) {
        return -1;
    }
    g_hash_table_insert(view->run_rows, GUINT_TO_POINTER(point), GSIZE_TO_POINTER(row));
    for (guint i = 0; trace && i < view->columns->len; i++) {
        struct extreme *extremes = g_array_index(view->columns, struct column, i).extremes;

        for (enum direction j = 0; j < DIRECTIONS; j++)
            extremes[j].of_runs =
                fmax(extremes[j].of_runs, outwards(clr_row_numbers(&view->runs, row)[i], j));
    }
    return 0;
}

static char *compare(const struct clr_host_view *view, size_t run, const struct clr_number *numbers)
{
    if (view->runs.outcomes->data[run] == CLR_ROW_FAILED)
        return g_strdup("fails, and the graph does not");
    for (guint i = 0; i < view->columns->len; i++) {
        const struct column *column = &g_array_index(view->columns, struct column, i);

        if (column->is_hash && clr_row_numbers(&view->runs, run)[i].integer != numbers[i].integer)
            return g_strdup_printf("gets other bytes in read%zu than the graph gives",
                                   column->read);
    }
    return NULL;
}

char *clr_host_view_add_row(struct clr_host_view *view, uint32_t point, const struct clr_rows *rows,
                            size_t row)
{
    const struct clr_number *numbers =
        clr_row_numbers(rows, row) + rows->width - view->columns->len;
    void *run;

    if (rows->outcomes->data[row] == CLR_ROW_FAILED)
        return NULL;
    if (g_hash_table_lookup_extended(view->run_rows, GUINT_TO_POINTER(point), NULL, &run))
        return compare(view, GPOINTER_TO_SIZE(run), numbers);
    for (guint i = 0; i < view->columns->len; i++) {
        struct column *column = &g_array_index(view->columns, struct column, i);

        for (enum direction j = 0; !column->is_hash && j < DIRECTIONS; j++) {
            if (outwards(numbers[i], j) > column->extremes[j].of_rows) {
                column->extremes[j].of_rows = outwards(numbers[i], j);
                column->extremes[j].point = point;
            }
        }
    }
    return NULL;
}

static bool lies_outside(const struct clr_host_view *view, const struct extreme *extreme)
{
    double margin = isfinite(extreme->of_runs) ? fabs(extreme->of_runs) * negligible : 0;

    return extreme->of_rows > extreme->of_runs + margin &&
           !g_hash_table_contains(view->run_rows, GUINT_TO_POINTER(extreme->point));
}

struct vote {
    uint32_t point, count;
};

static int compare_votes(const void *one, const void *other)
{
    return (int)((const struct vote *)other)->count - (int)((const struct vote *)one)->count;
}

static void add_vote(GArray *votes, uint32_t point)
{
    guint place = 0;

    while (place < votes->len && g_array_index(votes, struct vote, place).point != point)
        place++;
    if (place == votes->len)
        g_array_append_vals(votes, &(struct vote){.point = point}, 1);
    g_array_index(votes, struct vote, place).count++;
}

/* The points that are extreme in most ways come first, and may well cover the others. */
void clr_host_view_extremes(const struct clr_host_view *view, size_t most, GArray *points)
{
    g_autoptr(GArray) votes = g_array_new(false, false, sizeof(struct vote));

    for (guint i = 0; i < view->columns->len; i++) {
        const struct extreme *extremes = g_array_index(view->columns, struct column, i).extremes;

        for (enum direction j = 0; j < DIRECTIONS; j++)
            if (lies_outside(view, &extremes[j]))
                add_vote(votes, extremes[j].point);
    }
    g_array_sort(votes, compare_votes);
    for (guint i = 0; i < MIN(votes->len, most); i++)
        g_array_append_val(points, g_array_index(votes, struct vote, i).point);
}
