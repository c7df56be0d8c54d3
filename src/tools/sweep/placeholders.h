/* The {NAME} in a program's command line and in --env.
 *
 * {NAME} stands for a value only if NAME is a variable, or `point`. All other braces stay as they
 * are, and so does ${NAME}, which is the shell's. {{NAME}} gives {NAME}. */
#ifndef CLR_TOOLS_SWEEP_PLACEHOLDERS_H
#define CLR_TOOLS_SWEEP_PLACEHOLDERS_H

#include "base/error.h"
#include "base/texts.h"

#include <clreplay/sweep.h>

/* Returns the set of names that stand in braces, whether or not they are variables. */
GHashTable *clr_names_in_command(const struct clr_sweep_options *options);

/* Returns the words with the values in place, to free with g_strfreev, or NULL. */
char **clr_fill_placeholders(struct clr_texts words, GHashTable *variables, struct clr_error *err);

#endif
