/* Helps with a name that matches nothing. */
#ifndef CLR_PATCH_SUGGEST_H
#define CLR_PATCH_SUGGEST_H

#include <glib.h>

/* For a message, from a list of distinct names: "it has a, b, c; the nearest is b". A long list
 * gives only the nearest few. */
char *clr_suggest_names(const char *name, const GPtrArray *names);

#endif
