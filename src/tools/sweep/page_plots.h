/* Chooses the plots for each measure of a result file. */
#ifndef CLR_TOOLS_SWEEP_PAGE_PLOTS_H
#define CLR_TOOLS_SWEEP_PAGE_PLOTS_H

#include "report/scale.h"
#include "tools/sweep/ranking.h"

/* Returns an array of struct clr_scale: of the targets that have several values, or else of the
 * last. */
GArray *clr_scales_of(const struct clr_ranking *ranking);

/* Adds a section for that column. */
void clr_add_plots(GString *page, const struct clr_ranking *ranking, const GArray *scales,
                   size_t column);

/* Returns the index of the goal's best row, or SIZE_MAX if there is none. */
size_t clr_best_row(const struct clr_ranking *ranking);

/* Returns the indices, as size_t, of the rows that are ok. */
GArray *clr_ok_rows(const struct clr_result_table *table);
/* Sorts them along the scale, which may be NULL, and keeps at most so many, evenly spread. */
void clr_thin_rows(GArray *rows, const struct clr_scale *scale, size_t most);

/* Returns a text to free, such as "D=0.5, n=2", with short forms of the values. It leaves out the
 * scale `without`, which may be NULL. */
char *clr_describe_row(const GArray *scales, size_t row, const struct clr_scale *without,
                       const char *separator);

#endif
