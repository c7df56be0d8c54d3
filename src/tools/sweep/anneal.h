/* Simulated annealing over the grid, which visits no point twice. Its walk depends only on the seed
 * and the values, so a resumed one retraces the first. */
#ifndef CLR_TOOLS_SWEEP_ANNEAL_H
#define CLR_TOOLS_SWEEP_ANNEAL_H

#include "points/space.h"

struct clr_anneal;

struct clr_anneal *clr_anneal_new(const struct clr_space *space, uint64_t steps, uint32_t seed,
                                  bool maximize);
void clr_anneal_free(struct clr_anneal *anneal);

/* The point before it must have been noted, at any time. */
uint64_t clr_anneal_next(struct clr_anneal *anneal);

/* NaN for a point that has failed. */
void clr_anneal_note(struct clr_anneal *anneal, uint64_t point, double value);

#endif
