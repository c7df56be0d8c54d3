/* Result files in memory. */
#ifndef CLR_SWEEP_SHEET_H
#define CLR_SWEEP_SHEET_H

#include "base/outfile.h"
#include "sweep/sweep.h"
#include "sweep/table.h"

struct clr_row {
    uint64_t point;
    const char *const *cells;
    const char *path;
};

/* Starts zeroed. */
struct clr_sheet {
    GPtrArray *tables;
    const char *const *header;
    size_t width;
    GArray *rows; /* by point, after clr_sheet_sort */
};

/* Adds the rows of a file, but for a last one that was cut off. Its header must be the first
 * file's. The path must outlive the sheet. */
int clr_sheet_add(struct clr_sheet *sheet, const char *path, struct clr_error *err);
void clr_sheet_sort(struct clr_sheet *sheet);
void clr_sheet_clear(struct clr_sheet *sheet);

int clr_sheet_write(const struct clr_sheet *sheet, struct clr_outfile *file, struct clr_error *err);
char *clr_sheet_line(const struct clr_sheet *sheet, const char *const *cells);

static inline size_t clr_sheet_count(const struct clr_sheet *sheet)
{
    return sheet->rows ? sheet->rows->len : 0;
}

static inline const struct clr_row *clr_sheet_row(const struct clr_sheet *sheet, size_t index)
{
    return &g_array_index(sheet->rows, struct clr_row, index);
}

/* The number in a column; NaN if there is none, or the row's status is not ok. */
double clr_row_value(const char *const *cells, size_t column, size_t width);

#endif
