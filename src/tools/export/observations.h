/* What an exported program gets on a driver. An observer is a copy of the program in which each
 * action's number is its line, and which writes to its log what it would otherwise check. */
#ifndef CLR_TOOLS_EXPORT_OBSERVATIONS_H
#define CLR_TOOLS_EXPORT_OBSERVATIONS_H

#include <glib.h>
#include <stdint.h>

/* exported/observer.h has the same list. */
enum clr_observed {
    CLR_OBSERVED_STATUS,
    CLR_OBSERVED_ANSWER,
    CLR_OBSERVED_LENGTH,
    CLR_OBSERVED_OUTPUT,
    CLR_OBSERVED_PRINTED,
    CLR_OBSERVED_KINDS,
};

/* Returns a table of what the log holds. */
GHashTable *clr_observations_read(GBytes *log);

/* Returns NULL if the table is NULL, or if the observer got what it expected. It notes each output.
 */
GBytes *clr_observation(GHashTable *observations, uint64_t action, enum clr_observed what);

#endif
