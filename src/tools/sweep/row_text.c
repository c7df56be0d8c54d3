#include "tools/sweep/row_text.h"

#include "base/host.h"
#include "tools/sweep/result_table.h"

#include <math.h>

/* A GPU computes a point in less time than one thread takes to print its numbers. */
enum { MAX_THREADS = 8, MIN_ROWS_A_THREAD = 512 };

/* The rows that one thread prints. */
struct part {
    const struct clr_sweep *sweep;
    struct clr_finished_rows finished;
    size_t begin, end;
    GThread *thread;
};

static const char *measure_text(const struct clr_sweep *sweep, const struct clr_rows *rows,
                                size_t row, size_t column, char room[CLR_NUMBER_TEXT])
{
    const char *series = clr_row_series(rows, row, column);

    if (rows->outcomes->data[row] == CLR_ROW_FAILED)
        return "";
    return series
               ? series
               : clr_measure_text(clr_row_numbers(rows, row)[column], sweep->is_hash[column], room);
}

static const char *status_text(const struct clr_rows *rows, size_t row)
{
    return rows->reasons->pdata[row] ? rows->reasons->pdata[row] : CLR_STATUS_OK;
}

static const char *method_text(const struct clr_sweep *sweep, struct clr_finished_rows finished)
{
    return clr_rows_are_rerun(sweep, finished) ? CLR_METHOD_RERUN : CLR_METHOD_GRAPH;
}

/* Returns a GString. */
static void *print_part(void *context)
{
    const struct part *part = context;
    const struct clr_space *space = &part->sweep->space;
    const struct clr_rows *rows = part->finished.rows;
    locale_t own = uselocale(clr_c_locale());
    const char *method =
        clr_sweep_is_checked(part->sweep) ? method_text(part->sweep, part->finished) : NULL;
    GString *text = g_string_new(NULL);
    char room[CLR_VALUE_TEXT];

    for (size_t row = part->begin; row < part->end; row++) {
        uint64_t point = part->finished.points[row];
        uint64_t cell = clr_space_cell(space, point);

        clr_append_cell(text, clr_number_text((struct clr_number){.integer = point}, room), ',');
        for (size_t i = 0; i < space->count; i++)
            clr_append_cell(text, clr_space_value(space, i, cell, room), ',');
        for (size_t i = 0; i < rows->width; i++) {
            const char *value = measure_text(part->sweep, rows, row, i, room);

            /* A spreadsheet would take "-1 -2" for a formula, and one number for none. */
            if (clr_row_series(rows, row, i))
                clr_append_cell(text, value, ',');
            else
                g_string_append_c(g_string_append(text, value), ',');
        }
        if (method)
            clr_append_cell(text, method, ',');
        if (part->finished.device)
            clr_append_cell(text, part->finished.device, ',');
        clr_append_cell(text, status_text(rows, row), '\n');
    }
    uselocale(own);
    return text;
}

void clr_append_rows(GString *text, const struct clr_sweep *sweep,
                     struct clr_finished_rows finished)
{
    size_t rows = clr_rows_count(finished.rows);
    size_t count =
        rows < (size_t)2 * MIN_ROWS_A_THREAD
            ? 1
            : CLAMP(g_get_num_processors() / 2, 1, MIN(rows / MIN_ROWS_A_THREAD, MAX_THREADS));
    struct part parts[MAX_THREADS];

    for (size_t i = 0; i < count; i++) {
        parts[i] = (struct part){.sweep = sweep,
                                 .finished = finished,
                                 .begin = rows * i / count,
                                 .end = rows * (i + 1) / count};
        if (i)
            parts[i].thread = g_thread_try_new("rows", print_part, &parts[i], NULL);
    }
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) lines =
            parts[i].thread ? g_thread_join(parts[i].thread) : print_part(&parts[i]);

        g_string_append_len(text, lines->str, (gssize)lines->len);
    }
}

static bool visit_row(const struct clr_sweep *sweep, uint64_t number, const struct clr_rows *rows,
                      size_t row, const char *method)
{
    g_autofree const char **values = clr_space_values(&sweep->space, number);
    g_autofree const char **texts = g_new(const char *, rows->width);
    g_autofree char *room = g_malloc(rows->width * CLR_NUMBER_TEXT);
    g_autofree double *measures = g_new(double, rows->width);
    const struct clr_sweep_point point = {.number = number,
                                          .status = status_text(rows, row),
                                          .value_count = sweep->space.count,
                                          .measure_count = rows->width,
                                          .values = values,
                                          .measures = measures,
                                          .texts = texts,
                                          .method = method};
    locale_t own;
    bool goes_on;

    for (size_t i = 0; i < rows->width; i++) {
        texts[i] = measure_text(sweep, rows, row, i, room + i * CLR_NUMBER_TEXT);
        measures[i] = sweep->is_hash[i] ? NAN : clr_row_measure(rows, row, i);
    }
    own = uselocale(clr_host_locale());
    goes_on = sweep->settings.options.visit(sweep->settings.options.context, &point);
    uselocale(own);
    return goes_on;
}

bool clr_visit_rows(const struct clr_sweep *sweep, struct clr_finished_rows finished)
{
    for (size_t row = 0; sweep->settings.options.visit && row < clr_rows_count(finished.rows);
         row++)
        if (!visit_row(sweep, finished.points[row], finished.rows, row,
                       method_text(sweep, finished)))
            return false;
    return true;
}
