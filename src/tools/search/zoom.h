/* Homes in on the best point along fine axes. A model of the whole space cannot tell neighbours
 * among thousands of values apart, so this one has only the trials nearest to the best, and is
 * scaled to the box around them. The box shrinks as trials gather there. */
#ifndef CLR_TOOLS_SEARCH_ZOOM_H
#define CLR_TOOLS_SEARCH_ZOOM_H

#include "tools/search/coordinates.h"
#include "tools/search/history.h"

/* Only the first `known` trials have their costs. Gives CLR_NO_POINT if there is no fine axis, or
 * too little is known near the best point. */
uint64_t clr_zoom_in(const struct clr_coordinates *coordinates, const struct clr_history *history,
                     size_t known, GRand *random);

#endif
