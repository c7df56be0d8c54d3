/* The results as one HTML page, which has no scripts and loads nothing. */
#ifndef CLR_SWEEP_PAGE_H
#define CLR_SWEEP_PAGE_H

#include "sweep/ranking.h"

int clr_write_page(const struct clr_ranking *ranking, const char *path, struct clr_error *err);

#endif
