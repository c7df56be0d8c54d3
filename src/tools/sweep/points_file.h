/* Reads --points: a column for each target, as spreadsheets save it. */
#ifndef CLR_TOOLS_SWEEP_POINTS_FILE_H
#define CLR_TOOLS_SWEEP_POINTS_FILE_H

#include "graph/resolve/catalog.h"

struct clr_points_file {
    GPtrArray *columns; /* the targets */
    GPtrArray *cells;   /* row after row */
    GString *others;    /* the names of the other columns */
};

/* The catalog, which may be NULL, tells a header from a title, and gives names their letter case.
 * A column with a bare name is a variable if `used` has it: see clr_names_in_options. That may be
 * NULL too. Clear the file even after a failure. */
int clr_points_file_read(struct clr_points_file *file, const char *path,
                         const struct clr_catalog *catalog, GHashTable *used,
                         struct clr_error *err);
void clr_points_file_clear(struct clr_points_file *file);

#endif
