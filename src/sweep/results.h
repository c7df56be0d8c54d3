/* The result file: CSV, with its rows in the order of the points. */
#ifndef CLR_SWEEP_RESULTS_H
#define CLR_SWEEP_RESULTS_H

#include "sweep/space.h"

struct clr_results;

struct clr_results *clr_results_open(const char *path, const struct clr_space *space,
                                     struct clr_texts measures, struct clr_error *err);

/* `cells` has one text for each measure, then the status. */
int clr_results_add(struct clr_results *results, uint64_t position, const char *const *cells,
                    struct clr_error *err);
int clr_results_commit(struct clr_results *results, struct clr_error *err);
void clr_results_close(struct clr_results *results);

#endif
