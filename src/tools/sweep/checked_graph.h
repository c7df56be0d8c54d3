/* Sweeps the trace of some checks, and holds its rows back until the program has borne them out. */
#ifndef CLR_TOOLS_SWEEP_CHECKED_GRAPH_H
#define CLR_TOOLS_SWEEP_CHECKED_GRAPH_H

#include "tools/sweep/checks.h"

struct clr_checked_graph;

/* `model` is the sweep with the sessions that the graph is to use. It gets the `inferred` patches
 * too, which may be NULL. Without `saves`, it writes no files. */
struct clr_checked_graph *clr_checked_graph_new(struct clr_checks *checks,
                                                const struct clr_sweep *model, char **inferred,
                                                bool saves);
void clr_checked_graph_free(struct clr_checked_graph *graph);

/* From here on it writes the model's files. */
void clr_checked_graph_start_saving(struct clr_checked_graph *graph, const struct clr_sweep *model);

/* Holds its outputs against each run of the program that it has not been held against. About `more`
 * points will follow. */
enum clr_check_outcome clr_checked_graph_compare(struct clr_checked_graph *graph, uint64_t more,
                                                 struct clr_error *err);

/* Delivers rows for the uint32_t points, some at a time. It adds those that get none to `others`,
 * which are all the rest after a check that fails. */
enum clr_check_outcome clr_checked_graph_run(struct clr_checked_graph *graph, const GArray *points,
                                             GArray *others, struct clr_error *err);

#endif
