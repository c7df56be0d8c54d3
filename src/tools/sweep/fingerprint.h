/* Sums up what decides a sweep's rows, so that the rows of two sweeps are never mixed. */
#ifndef CLR_TOOLS_SWEEP_FINGERPRINT_H
#define CLR_TOOLS_SWEEP_FINGERPRINT_H

#include "tools/sweep/definition.h"

#include <jansson.h>

struct clr_fingerprint {
    /* A digest of the trace, patches, points, measures and search. Labels on users' disks hold it,
     * so what goes into it must stay as it is: a new option gets `in_label` in its row instead. */
    char sweep[33];
    json_t *settings; /* an object with a text for each setting */
    json_t *files;    /* by its escaped path: a digest of each named file, with its headers */
};

/* The caller owns the objects. */
struct clr_fingerprint clr_fingerprint_of(const struct clr_sweep *sweep);

/* Adds a phrase, to free, for each setting that both objects have and that differs. */
void clr_list_changed_settings(GPtrArray *phrases, const json_t *old, const json_t *new);

/* The same for what keeps a row from serving in the new sweep, even if that has its values. */
void clr_list_obstacles(GPtrArray *phrases, const struct clr_fingerprint *old,
                        const struct clr_fingerprint *new);

#endif
