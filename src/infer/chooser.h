/* Chooses the points at which the program itself runs. Each run should serve several ends: to leave
 * no long stretch of an axis unseen, to choose between rival laws, and to try a law where it is
 * most likely to fail. */
#ifndef CLR_INFER_CHOOSER_H
#define CLR_INFER_CHOOSER_H

#include "infer/host_model.h"
#include "infer/region.h"

struct clr_chooser;

/* How many runs suit a sweep of so many rows. */
uint64_t clr_usual_runs(uint64_t rows);

/* It asks for at least `least` runs. It also covers the values that the `suspects` have, which are
 * uint32_t points and may be NULL. */
struct clr_chooser *clr_chooser_new(const struct clr_region *region, uint64_t least,
                                    const GArray *suspects);
void clr_chooser_free(struct clr_chooser *chooser);

/* Both add uint32_t points, and count them as run. The first corner is the lowest. The second
 * function adds none once nothing more is needed and there are `least` runs. It takes about `width`
 * at a time. */
void clr_chooser_corners(struct clr_chooser *chooser, GArray *points);
void clr_chooser_next(struct clr_chooser *chooser, const struct clr_host_model *model,
                      uint64_t least, size_t width, GArray *points);

/* Adds those of the uint32_t `candidates` at which a law is least or greatest, unless a recording
 * has gone as far. Each quantity must have a law. The candidates need not be of the region. */
void clr_chooser_extremes(struct clr_chooser *chooser, const struct clr_host_model *model,
                          const GArray *candidates, GArray *points);

#endif
