#include "sweep/sheet.h"

#include "patch/literal.h"
#include "sweep/row.h"

#include <math.h>

char *clr_sheet_line(const struct clr_sheet *sheet, const char *const *cells)
{
    GString *line = g_string_new(NULL);

    for (size_t i = 0; i < sheet->width; i++)
        clr_append_cell(line, cells[i], i + 1 < sheet->width ? ',' : '\n');
    return g_string_free(line, false);
}

static int take_header(struct clr_sheet *sheet, const struct clr_table *table,
                       struct clr_error *err)
{
    size_t width = table->rows->len ? clr_table_row(table, 0)->count : 0;
    const char *const *header = width ? clr_table_cells(table, 0) : NULL;

    if (width < 3 || strcmp(header[0], "point") != 0 || strcmp(header[width - 1], "status") != 0)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it is no result file as clreplay writes them: its first line must go "
                        "from point to status, with commas");
    if (!sheet->header) {
        sheet->header = header;
        sheet->width = width;
    }
    for (size_t i = 0; i < width; i++)
        if (width != sheet->width || strcmp(header[i], sheet->header[i]) != 0)
            return clr_fail(err, CLR_BAD_INPUT,
                            "its points are foreign: it has other columns than the first file");
    return 0;
}

static int take_row(struct clr_sheet *sheet, const struct clr_table *table, size_t index,
                    const char *path, struct clr_error *err)
{
    struct clr_row row = {0, clr_table_cells(table, index), path};
    size_t count = clr_table_row(table, index)->count;
    size_t filled = 0;

    for (size_t i = 0; i < count; i++)
        filled += row.cells[i][strspn(row.cells[i], " \t")] != '\0';
    if (!filled || (table->last_is_open && index + 1 == table->rows->len &&
                    (count != sheet->width || strcmp(row.cells[count - 1], CLR_STATUS_OK) != 0)))
        return 0;
    if (count != sheet->width ||
        !g_ascii_string_to_unsigned(row.cells[0], 10, 0, CLR_MAX_POINTS, &row.point, NULL))
        return clr_fail(err, CLR_BAD_INPUT,
                        "line %zu must have a point's number and %zu more cells",
                        clr_table_row(table, index)->line, sheet->width - 1);
    g_array_append_val(sheet->rows, row);
    return 0;
}

int clr_sheet_add(struct clr_sheet *sheet, const char *path, struct clr_error *err)
{
    size_t size = 0;
    g_autofree char *text = clr_table_text(path, &size, err);
    struct clr_table *table = text ? clr_table_parse(text, size, ',') : NULL;
    int status;

    if (!table)
        return -1;
    if (!sheet->tables) {
        sheet->tables = g_ptr_array_new_with_free_func((GDestroyNotify)clr_table_free);
        sheet->rows = g_array_new(false, false, sizeof(struct clr_row));
    }
    g_ptr_array_add(sheet->tables, table);
    status = take_header(sheet, table, err);
    for (size_t i = 1; status == 0 && i < table->rows->len; i++)
        status = take_row(sheet, table, i, path, err);
    return status < 0 ? clr_fail_in(err, "%s", path) : 0;
}

static int compare_rows(const void *one, const void *other)
{
    const struct clr_row *a = one;
    const struct clr_row *b = other;

    return (a->point > b->point) - (a->point < b->point);
}

void clr_sheet_sort(struct clr_sheet *sheet)
{
    g_array_sort(sheet->rows, compare_rows);
}

void clr_sheet_clear(struct clr_sheet *sheet)
{
    g_clear_pointer(&sheet->tables, g_ptr_array_unref);
    g_clear_pointer(&sheet->rows, g_array_unref);
    *sheet = (struct clr_sheet){0};
}

int clr_sheet_write(const struct clr_sheet *sheet, struct clr_outfile *file, struct clr_error *err)
{
    for (size_t i = 0; i <= clr_sheet_count(sheet); i++) {
        g_autofree char *line =
            clr_sheet_line(sheet, i ? clr_sheet_row(sheet, i - 1)->cells : sheet->header);

        if (clr_outfile_write(file, line, strlen(line), err) < 0)
            return -1;
    }
    return clr_outfile_commit(file, "", err);
}

double clr_row_value(const char *const *cells, size_t column, size_t width)
{
    double value;

    return strcmp(cells[width - 1], CLR_STATUS_OK) == 0 && clr_parse_real(cells[column], &value)
               ? value
               : NAN;
}
