/* The pictures that a sweep has kept, as sections of its page. */
#ifndef CLR_TOOLS_SWEEP_GALLERY_H
#define CLR_TOOLS_SWEEP_GALLERY_H

#include "tools/sweep/ranking.h"

/* An output that is no picture, or whose files cannot be read, is left out. `scales` are those of
 * clr_scales_of. */
void clr_add_galleries(GString *page, const struct clr_sweep *sweep,
                       const struct clr_ranking *ranking, const GArray *scales);

#endif
