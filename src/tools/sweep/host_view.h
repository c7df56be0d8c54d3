/* What the host sees at a point: some measures of each output that it reads. They hold the graph's
 * outputs against the program's. And as hosts react to thresholds, a graph's row counts only if
 * they lie between those of points where the program has been seen not to react. */
#ifndef CLR_TOOLS_SWEEP_HOST_VIEW_H
#define CLR_TOOLS_SWEEP_HOST_VIEW_H

#include "points/rows.h"
#include "tools/sweep/definition.h"

struct clr_host_view;

struct clr_host_view *clr_host_view_new(const struct clr_sweep *sweep,
                                        const struct clr_catalog *catalog);
void clr_host_view_free(struct clr_host_view *view);

/* A graph's rows must end with these. */
struct clr_texts clr_host_view_measures(const struct clr_host_view *view);

/* Takes a run of the program. Without a trace, that has failed. */
int clr_host_view_add_run(struct clr_host_view *view, uint32_t point, const char *trace,
                          struct clr_error *err);

/* Takes a row of the graph. Returns NULL unless a run at its point gave something else, and then a
 * phrase to free. */
char *clr_host_view_add_row(struct clr_host_view *view, uint32_t point, const struct clr_rows *rows,
                            size_t row);

/* Adds up to `most` uint32_t points whose rows lie furthest outside all runs. */
void clr_host_view_extremes(const struct clr_host_view *view, size_t most, GArray *points);

#endif
