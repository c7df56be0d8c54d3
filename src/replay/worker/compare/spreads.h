/* Measures each difference for `clreplay bounds`, whether or not the present bounds allow it. */
#ifndef CLR_REPLAY_WORKER_COMPARE_SPREADS_H
#define CLR_REPLAY_WORKER_COMPARE_SPREADS_H

#include "verify/evidence.h"

void clr_note_spread(GPtrArray *evidence, struct clr_probe_cache *probes,
                     const struct clr_output *output, struct clr_arrays arrays,
                     bool is_for_outputs);

/* Sends all that has been noted to the session. */
void clr_send_spreads(const GPtrArray *evidence);

#endif
