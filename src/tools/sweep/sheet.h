/* Result files in memory. */
#ifndef CLR_TOOLS_SWEEP_SHEET_H
#define CLR_TOOLS_SWEEP_SHEET_H

#include "base/outfile.h"
#include "points/table.h"
#include "tools/sweep/sweep.h"

struct clr_row {
    uint64_t point;
    const char *const *cells;
    const char *path;
    const char *device; /* NULL if the file does not say */
};

/* Starts zeroed. The `device` column, which a file may have before `status`, is kept apart: the
 * header, the width and the rows' cells are without it. */
struct clr_sheet {
    GPtrArray *tables;
    const char *const *header;
    size_t width;
    GArray *rows;     /* by point, after clr_sheet_sort */
    bool has_devices; /* some file had that column, and it is written again */
};

/* Adds the rows of a file, but for a last one that was cut off. Its header must be the first
 * file's. The path must outlive the sheet. */
int clr_sheet_add(struct clr_sheet *sheet, const char *path, struct clr_error *err);
void clr_sheet_sort(struct clr_sheet *sheet);
void clr_sheet_clear(struct clr_sheet *sheet);

bool clr_is_hash(const char *measure);

/* Fails if a measure of an ok row has been changed into something else, as spreadsheets do. */
int clr_sheet_check_measures(const struct clr_sheet *sheet, size_t targets, struct clr_error *err);

int clr_sheet_write(const struct clr_sheet *sheet, struct clr_outfile *file, struct clr_error *err);

#define CLR_DEVICE_COLUMN "device"

/* Adds a line of a result file. Unless `device` is NULL, it goes before the last cell. */
void clr_append_line(GString *text, const char *const *cells, size_t width, const char *device);

static inline size_t clr_sheet_count(const struct clr_sheet *sheet)
{
    return sheet->rows ? sheet->rows->len : 0;
}

static inline struct clr_row *clr_sheet_row(const struct clr_sheet *sheet, size_t index)
{
    return &g_array_index(sheet->rows, struct clr_row, index);
}

/* The row's cell of that column; NULL if the sheet has none. */
static inline const char *clr_sheet_device(const struct clr_sheet *sheet, const struct clr_row *row)
{
    if (!sheet->has_devices)
        return NULL;
    return row->device ? row->device : "";
}

/* The number in a column; NaN if there is none, or the row's status is not ok. */
double clr_row_value(const char *const *cells, size_t column, size_t width);

#endif
