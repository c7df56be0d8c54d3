/* Where the values that an exported program expects are from. They are the recording's, unless a
 * baseline gives others, or a replay on the recorded driver shows that they may be wrong. */
#ifndef CLR_TOOLS_EXPORT_EXPECTED_VALUES_H
#define CLR_TOOLS_EXPORT_EXPECTED_VALUES_H

#include "tools/derive/workspace.h"
#include "verify/tolerances.h"

struct clr_expected_values {
    const char *platform, *device, *driver; /* These interned texts say which driver gave them. */
    bool is_zeroed;                         /* New memory was zeros there. */

    /* NULL, or what observations.h has read: on the baseline, or else on the recorded driver. */
    GHashTable *observations;
    bool are_the_baselines;

    /* These three are NULL without a portable replay. The tables are by an output's number. */
    struct clr_device_results *replay;
    GHashTable *digests;      /* This has the number of the replay's result that matches. */
    GHashTable *contradicted; /* The recorded driver's replay gives other values for these. */
};

void clr_expected_values_init(struct clr_expected_values *values, const struct clr_header *header);
void clr_expected_values_clear(struct clr_expected_values *values);

/* Whether the workspace has the device that gave them. */
bool clr_expected_values_are_from(const struct clr_expected_values *values,
                                  const struct clr_workspace *workspace);

/* Replays the trace on the workspace's device, to find the bytes behind its digests and, if that is
 * the recorded device, the outputs in doubt. A replay that fails finds nothing. */
int clr_expected_values_replay(struct clr_expected_values *values, struct clr_workspace *workspace,
                               const char *trace, const struct clr_tolerances *tolerances,
                               struct clr_error *err);

/* Returns a copy to free, or NULL if no replay has matched the output's digest. */
void *clr_bytes_behind_digest(const struct clr_expected_values *values,
                              const struct clr_output *output);

bool clr_output_is_contradicted(const struct clr_expected_values *values,
                                const struct clr_output *output);

#endif
