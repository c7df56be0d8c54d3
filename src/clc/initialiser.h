/* Writes bytes into a source as the initialiser of a program-scope variable, bit for bit. */
#ifndef CLR_CLC_INITIALISER_H
#define CLR_CLC_INITIALISER_H

#include "clc/layout.h"
#include "clc/outline.h"

/* Returns the new source, in which every line keeps its number. The layout must not be opaque.
 * Sets *in_doubt if the initialiser may not spell out every byte. */
char *clr_with_initialiser(const struct clr_outline *outline, const char *name,
                           const struct clr_layout *layout, const void *bytes, bool *in_doubt);

#endif
