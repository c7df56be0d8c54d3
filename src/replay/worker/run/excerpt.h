/* Both sides' values around the first wrong element, for the comparison page. */
#ifndef CLR_REPLAY_WORKER_RUN_EXCERPT_H
#define CLR_REPLAY_WORKER_RUN_EXCERPT_H

#include "verify/comparator.h"

/* Returns a block to free, which report/viewer/comparison_page.js reads: a line of JSON, the
 * expected bytes, their exclusive or with the actual ones, and a 1 for each wrong element.
 *
 * `arrays.counted` marks the wrong bytes, and `first` is the one to show. `pitch` is the bytes in a
 * row, or 0 if there are none. If it `is_sampled`, the expected bytes are known only where they
 * differ. */
char *clr_excerpt_of(const struct clr_output *output, const struct clr_comparator *comparator,
                     struct clr_arrays arrays, size_t first, size_t pitch, bool is_sampled);

#endif
