/* Where two arrays differ, as a small picture. */
#ifndef CLR_REPLAY_PICTURE_H
#define CLR_REPLAY_PICTURE_H

#include "replay/tolerance.h"

/* Lines of digits, from 0 where all is equal to 9 where all differs. `pitch` is the bytes in a row
 * of the array, or 0 if it has none. */
char *clr_draw_differences(struct clr_elements elements, size_t pitch);

#endif
