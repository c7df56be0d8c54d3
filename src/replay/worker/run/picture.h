/* Draws a small picture of where two arrays differ. */
#ifndef CLR_REPLAY_WORKER_RUN_PICTURE_H
#define CLR_REPLAY_WORKER_RUN_PICTURE_H

#include <stddef.h>

/* Returns lines of digits, from 0 where all is equal to 9 where all differs. `wrong` has a 1 for
 * each wrong byte of `count` elements of `size` bytes. `pitch` is the bytes in a row, or 0 if there
 * are none.
 */
char *clr_draw_differences(const unsigned char *wrong, size_t count, size_t size, size_t pitch);

#endif
