/* Sums up what decides a sweep's rows, so that the rows of two sweeps are never mixed. */
#ifndef CLR_TOOLS_SWEEP_FINGERPRINT_H
#define CLR_TOOLS_SWEEP_FINGERPRINT_H

#include "tools/sweep/definition.h"

#include <jansson.h>

/* Of the trace, patches, points, measures and search. Labels on users' disks hold it, so what goes
 * into it must stay as it is: a new option gets `in_label` in its row instead. To free. */
char *clr_sweep_digest(const struct clr_sweep *sweep);

/* An object with a text for each setting. */
json_t *clr_label_settings(const struct clr_sweep *sweep);

/* Adds a phrase, to free, for each setting that both objects have and that differs. */
void clr_list_changed_settings(GPtrArray *phrases, const json_t *old, const json_t *new);

#endif
