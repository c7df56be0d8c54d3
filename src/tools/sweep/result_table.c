#include "tools/sweep/result_table.h"

#include "patch/literal.h"
#include "points/measure_text.h"
#include "points/space.h"

#include <math.h>

enum { HASH_DIGITS = 16 };

const char *clr_method_column_for(const char *const *header, size_t width)
{
    for (size_t i = 0; i < width; i++)
        if (strcmp(header[i], "method") == 0)
            return "sweep_method";
    return "method";
}

void clr_append_line(GString *text, const char *const *cells, size_t width, const char *method,
                     const char *device)
{
    for (size_t i = 0; i + 1 < width; i++)
        clr_append_cell(text, cells[i], ',');
    if (method)
        clr_append_cell(text, method, ',');
    if (device)
        clr_append_cell(text, device, ',');
    clr_append_cell(text, cells[width - 1], '\n');
}

static bool has_device_column(const struct clr_csv *csv)
{
    size_t width = clr_csv_row(csv, 0)->count;

    return width > 3 && strcmp(clr_csv_cells(csv, 0)[width - 2], CLR_DEVICE_COLUMN) == 0;
}

/* Returns the last but one of a row's first `width` cells, and puts the status in its place. */
static const char *take_cell(struct clr_csv *csv, size_t index, size_t width)
{
    void **cell = &csv->cells->pdata[clr_csv_row(csv, index)->first + width - 2];
    const char *text = *cell;

    cell[0] = cell[1];
    return text;
}

static int take_header(struct clr_result_table *table, struct clr_csv *csv, bool *has_devices,
                       struct clr_error *err)
{
    size_t width = csv->rows->len ? clr_csv_row(csv, 0)->count : 0;
    const char *const *header = width ? clr_csv_cells(csv, 0) : NULL;
    const char *method_column = NULL;

    if (width < 3 || strcmp(header[0], "point") != 0 || strcmp(header[width - 1], "status") != 0)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it is no result file as clreplay writes them: its first line must go "
                        "from point to status, with commas; give the file as the sweep wrote it");
    *has_devices = has_device_column(csv);
    if (*has_devices) {
        take_cell(csv, 0, width--);
        table->has_devices = true;
    }
    if (width > 4 && strcmp(header[width - 2], clr_method_column_for(header, width - 2)) == 0)
        method_column = take_cell(csv, 0, width--);
    if (!table->header) {
        table->method_column = method_column;
        table->header = header;
        table->width = width;
    }
    for (size_t i = 0; i < width; i++)
        if (width != table->width || strcmp(header[i], table->header[i]) != 0 ||
            !method_column != !table->method_column)
            return clr_fail(err, CLR_BAD_INPUT,
                            "its points are foreign: it has other columns than the first file");
    return 0;
}

/* Says whether the row's status is ok. A spreadsheet likes to write OK. */
static bool respell_ok(struct clr_csv *csv, size_t index)
{
    const struct clr_csv_row *row = clr_csv_row(csv, index);
    void **status = &csv->cells->pdata[row->first + row->count - 1];

    if (strcmp(*status, CLR_STATUS_OK) != 0 &&
        !g_regex_match_simple("^\\W*ok\\W*$", *status, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return false;
    *status = CLR_STATUS_OK;
    return true;
}

static int take_row(struct clr_result_table *table, struct clr_csv *csv, size_t index,
                    bool has_device, const char *path, struct clr_error *err)
{
    struct clr_row row = {.cells = clr_csv_cells(csv, index), .path = path};
    size_t count = clr_csv_row(csv, index)->count;
    size_t width = table->width + has_device + (table->method_column != NULL);
    bool filled = false;

    for (size_t i = 0; i < count; i++)
        filled |= row.cells[i][strspn(row.cells[i], " \t")] != '\0';
    row.is_ok = filled && respell_ok(csv, index);
    if (!filled ||
        (csv->last_is_open && index + 1 == csv->rows->len && (count != width || !row.is_ok)))
        return 0;
    if (count != width ||
        !g_ascii_string_to_unsigned(row.cells[0], 10, 0, CLR_MAX_POINTS, &row.point, NULL))
        return clr_fail(err, CLR_BAD_INPUT,
                        "line %zu must have a point's number and %zu more cells",
                        clr_csv_row(csv, index)->line, width - 1);
    if (has_device)
        row.device = take_cell(csv, index, width--);
    if (table->method_column)
        row.method = take_cell(csv, index, width);
    g_array_append_val(table->rows, row);
    return 0;
}

int clr_results_add(struct clr_result_table *table, const char *path, struct clr_error *err)
{
    size_t size = 0;
    g_autofree char *text = clr_csv_text(path, &size, err);
    struct clr_csv *csv = text ? clr_csv_parse(text, size, ',') : NULL;
    bool has_devices = false;
    int status;

    if (!csv)
        return -1;
    if (!table->files) {
        table->files = g_ptr_array_new_with_free_func((GDestroyNotify)clr_csv_free);
        table->rows = g_array_new(false, false, sizeof(struct clr_row));
    }
    g_ptr_array_add(table->files, csv);
    status = take_header(table, csv, &has_devices, err);
    for (size_t i = 1; status == 0 && i < csv->rows->len; i++)
        status = take_row(table, csv, i, has_devices, path, err);
    return status < 0 ? clr_fail_in(err, "%s", path) : 0;
}

/* Returns the end of the value, which is its start if there is none. */
static const char *skip_value(const char *text, bool is_hash)
{
    char *end;

    if (is_hash)
        return strspn(text, "0123456789abcdef") == HASH_DIGITS ? text + HASH_DIGITS : text;
    g_ascii_strtod(text, &end);
    return end;
}

static bool is_measured(const char *cell, bool is_hash, bool is_series)
{
    const char *end;

    while ((end = skip_value(cell, is_hash)) > cell && is_series && *end == ' ')
        cell = end + 1;
    return end > cell && !*end;
}

int clr_results_check_measures(const struct clr_result_table *table, size_t targets,
                               struct clr_error *err)
{
    for (size_t column = MIN(targets, table->width) + 1; column + 1 < table->width; column++) {
        bool is_hash = clr_measure_is_from(table->header[column], CLR_FROM_BYTES);
        bool is_series = clr_measure_is_series(table->header[column]);

        for (size_t i = 0; i < clr_results_count(table); i++) {
            const struct clr_row *row = clr_results_row(table, i);

            if (row->is_ok && !is_measured(row->cells[column], is_hash, is_series))
                return clr_fail(
                    err, CLR_BAD_INPUT,
                    "%s: point %zu has \"%.60s\" for %s, which no sweep writes; give the "
                    "file as the sweep wrote it, or remove that row and --resume",
                    row->path, row->point, row->cells[column], table->header[column]);
        }
    }
    return 0;
}

void clr_results_sort(struct clr_result_table *table)
{
    g_array_sort(table->rows, clr_compare_uint64);
}

void clr_results_renumber(struct clr_result_table *table, const GArray *points)
{
    GStringChunk *texts = ((struct clr_csv *)table->files->pdata[0])->texts;
    char room[CLR_NUMBER_TEXT];
    guint kept = 0;

    for (guint i = 0; i < points->len; i++) {
        struct clr_row row = *clr_results_row(table, i);

        row.point = g_array_index(points, uint64_t, i);
        if (row.point == CLR_NO_POINT)
            continue;
        *(const char **)row.cells = g_string_chunk_insert(
            texts, clr_number_text((struct clr_number){.integer = row.point}, room));
        *clr_results_row(table, kept++) = row;
    }
    g_array_set_size(table->rows, kept);
    clr_results_sort(table);
}

void clr_results_clear(struct clr_result_table *table)
{
    g_clear_pointer(&table->files, g_ptr_array_unref);
    g_clear_pointer(&table->rows, g_array_unref);
    *table = (struct clr_result_table){0};
}

int clr_results_write(const struct clr_result_table *table, struct clr_outfile *file,
                      struct clr_error *err)
{
    g_autoptr(GString) line = g_string_new(NULL);
    int status;

    clr_append_line(line, table->header, table->width, table->method_column,
                    table->has_devices ? CLR_DEVICE_COLUMN : NULL);
    status = clr_outfile_write(file, line->str, line->len, err);
    for (size_t i = 0; status == 0 && i < clr_results_count(table); i++) {
        const struct clr_row *row = clr_results_row(table, i);

        clr_append_line(g_string_truncate(line, 0), row->cells, table->width, row->method,
                        clr_results_device(table, row));
        status = clr_outfile_write(file, line->str, line->len, err);
    }
    return status < 0 ? -1 : clr_outfile_commit(file, "", err);
}

int clr_results_save(const struct clr_result_table *table, const char *path, struct clr_error *err)
{
    struct clr_outfile *file = clr_outfile_open(path, err);
    int status = file ? clr_results_write(table, file, err) : -1;

    clr_outfile_close(file);
    return status;
}

double clr_row_value(const struct clr_row *row, size_t column)
{
    double value;

    return row->is_ok && clr_parse_real(row->cells[column], &value) ? value : NAN;
}
