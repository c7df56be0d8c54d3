/* CSV text, to and from cells. */
#ifndef CLR_TOOLS_SWEEP_CSV_TABLE_H
#define CLR_TOOLS_SWEEP_CSV_TABLE_H

#include "base/error.h"

#include <glib.h>
#include <stdbool.h>

struct clr_csv_row {
    size_t first, count; /* in the table's cells */
    size_t line;         /* where it ends, from 1 */
};

struct clr_csv {
    GStringChunk *texts;
    GPtrArray *cells;
    GArray *rows;
    bool last_is_open; /* The last row has no line end. */
};

/* Skips a byte-order mark and empty lines. */
struct clr_csv *clr_csv_parse(const char *text, size_t size, char separator);
void clr_csv_free(struct clr_csv *table);

/* The text of a file, to free. Fails unless it is text. */
char *clr_csv_text(const char *path, size_t *size, struct clr_error *err);

static inline const struct clr_csv_row *clr_csv_row(const struct clr_csv *table, size_t row)
{
    return &g_array_index(table->rows, struct clr_csv_row, row);
}

static inline const char *const *clr_csv_cells(const struct clr_csv *table, size_t row)
{
    return (const char *const *)table->cells->pdata + clr_csv_row(table, row)->first;
}

/* Writes the cell so that a spreadsheet does not take it for a formula, and then `end`. */
void clr_append_cell(GString *line, const char *cell, char end);
/* Takes off what clr_append_cell has put before such a cell. */
const char *clr_cell_as_given(const char *cell);

#endif
