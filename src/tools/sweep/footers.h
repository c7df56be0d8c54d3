/* Finds the rows of a points file that are about the table, such as its totals and notes. */
#ifndef CLR_TOOLS_SWEEP_FOOTERS_H
#define CLR_TOOLS_SWEEP_FOOTERS_H

#include <glib.h>
#include <stdbool.h>

/* The rows below the header that are not empty. */
struct clr_body {
    size_t rows, width;
    char **cells;          /* row after row */
    const bool *is_target; /* for each column */
};

struct clr_footer {
    size_t row;
    const char *cell; /* the cell that shows what the row is; NULL if there is no such row */
};

struct clr_footer clr_find_footer(const struct clr_body *body);

#endif
