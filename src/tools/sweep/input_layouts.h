/* Finds how the program lays out a picture in an upload. The trace has that upload's bytes, so if
 * it was recorded with one of the sweep's PNG files, they show the order of the channels and the
 * padding of the rows. */
#ifndef CLR_TOOLS_SWEEP_INPUT_LAYOUTS_H
#define CLR_TOOLS_SWEEP_INPUT_LAYOUTS_H

#include "points/settings.h"

/* Returns an empty table of the PNG files for each input. */
GHashTable *clr_input_pictures_new(void);
/* Adds the value's file, if it is one. This is a `visit` for clr_sweep_each_value. */
void clr_input_pictures_add(void *pictures, const char *option, const char *target,
                            const char *value);

/* Returns the sweep's patches, after a layout: patch for each input that it can find one for; or
 * NULL if there is nothing to look for. What is wrong with the files is left to whoever uploads
 * them. */
char **clr_add_input_layouts(GHashTable *pictures, const char *trace,
                             const struct clr_sweep_settings *settings);

#endif
