/* Result files in memory. */
#ifndef CLR_TOOLS_SWEEP_RESULT_TABLE_H
#define CLR_TOOLS_SWEEP_RESULT_TABLE_H

#include "base/outfile.h"
#include "tools/sweep/csv_table.h"

#define CLR_STATUS_OK "ok"

struct clr_row {
    uint64_t point; /* It comes first, as the key of the sort. */
    const char *const *cells;
    const char *path;
    const char *method, *device; /* NULL if the file does not say */
    bool is_ok;
};

/* Starts zeroed. The `method` and `device` columns, which a file may have before `status`, are kept
 * apart: the header, the width and the rows' cells are without them. */
struct clr_result_table {
    GPtrArray *files;
    const char *const *header;
    size_t width;
    GArray *rows;              /* by point, after clr_results_sort */
    bool has_devices;          /* Some file had that column, so it is written again. */
    const char *method_column; /* its name, or NULL if there is none */
};

/* Adds the rows of a file, but for a last one that was cut off. Its header must be the first
 * file's. The path must outlive the table. */
int clr_results_add(struct clr_result_table *table, const char *path, struct clr_error *err);
void clr_results_sort(struct clr_result_table *table);
/* Gives each row the uint64_t of its index as its point, and sorts them. CLR_NO_POINT removes it.
 */
void clr_results_renumber(struct clr_result_table *table, const GArray *points);
void clr_results_clear(struct clr_result_table *table);

/* Fails if a measure of an ok row has been changed into something else, as spreadsheets do. */
int clr_results_check_measures(const struct clr_result_table *table, size_t targets,
                               struct clr_error *err);

int clr_results_write(const struct clr_result_table *table, struct clr_outfile *file,
                      struct clr_error *err);

int clr_results_save(const struct clr_result_table *table, const char *path, struct clr_error *err);

#define CLR_DEVICE_COLUMN "device"

/* The column of methods gives way to a variable of its name. */
const char *clr_method_column_for(const char *const *header, size_t width);

/* Adds a line of a result file. `method` and `device` go before the last cell, unless NULL. */
void clr_append_line(GString *text, const char *const *cells, size_t width, const char *method,
                     const char *device);

static inline size_t clr_results_count(const struct clr_result_table *table)
{
    return table->rows ? table->rows->len : 0;
}

static inline struct clr_row *clr_results_row(const struct clr_result_table *table, size_t index)
{
    return &g_array_index(table->rows, struct clr_row, index);
}

/* The row's cell of that column; NULL if the table has none. */
static inline const char *clr_results_device(const struct clr_result_table *table,
                                             const struct clr_row *row)
{
    if (!table->has_devices)
        return NULL;
    return row->device ? row->device : "";
}

/* The number in a column; NaN if there is none, or the row's status is not ok. */
double clr_row_value(const struct clr_row *row, size_t column);

#endif
