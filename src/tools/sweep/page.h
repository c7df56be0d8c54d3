/* The results as one HTML page, which has no scripts and loads nothing. */
#ifndef CLR_TOOLS_SWEEP_PAGE_H
#define CLR_TOOLS_SWEEP_PAGE_H

#include "tools/sweep/ranking.h"

/* The gallery has the pictures that the sweep has kept, unless `sweep` is NULL. The first returns
 * text to free. */
char *clr_make_page(const struct clr_ranking *ranking, const struct clr_sweep *sweep);
int clr_write_page(const struct clr_ranking *ranking, const struct clr_sweep *sweep,
                   const char *path, struct clr_error *err);

#endif
