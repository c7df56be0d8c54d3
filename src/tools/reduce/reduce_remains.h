/* Tells the user what a reduced trace still holds of the program. */
#ifndef CLR_TOOLS_REDUCE_REDUCE_REMAINS_H
#define CLR_TOOLS_REDUCE_REDUCE_REMAINS_H

#include "tools/derive/scene.h"

/* Adds a line for each upload that is not all zeros, and for each program. */
void clr_list_remains(const struct clr_scene *scene, GPtrArray *remains);

#endif
