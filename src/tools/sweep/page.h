/* The results as one HTML page, which has no scripts and loads nothing. */
#ifndef CLR_TOOLS_SWEEP_PAGE_H
#define CLR_TOOLS_SWEEP_PAGE_H

#include "tools/sweep/ranking.h"

/* Returns text to free. */
char *clr_make_page(const struct clr_ranking *ranking);
int clr_write_page(const struct clr_ranking *ranking, const char *path, struct clr_error *err);

#endif
