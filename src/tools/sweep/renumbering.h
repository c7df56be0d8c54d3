/* Finds the points that the rows of a smaller sweep have in a larger one. */
#ifndef CLR_TOOLS_SWEEP_RENUMBERING_H
#define CLR_TOOLS_SWEEP_RENUMBERING_H

#include "points/space.h"
#include "tools/sweep/result_table.h"

/* Returns a uint64_t for each row: the point whose values have the same text, or CLR_NO_POINT.
 * Where values repeat, rows get such points in their order, and no two get the same. The table must
 * have the space's targets. */
GArray *clr_renumber(const struct clr_result_table *table, const struct clr_space *space);

#endif
