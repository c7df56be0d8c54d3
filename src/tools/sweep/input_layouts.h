/* Finds how the program lays out a picture in an upload. The trace has that upload's bytes, so if
 * it was recorded with one of the sweep's PNG files, they show the order of the channels and the
 * padding of the rows. */
#ifndef CLR_TOOLS_SWEEP_INPUT_LAYOUTS_H
#define CLR_TOOLS_SWEEP_INPUT_LAYOUTS_H

#include "tools/sweep/definition.h"

/* Puts a layout: patch before the sweep's own for each input that gets PNG files. What is wrong
 * with those files is left to whoever uploads them. */
void clr_find_input_layouts(struct clr_sweep *sweep);

#endif
