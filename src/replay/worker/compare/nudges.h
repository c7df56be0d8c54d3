/* Changes real numbers by a few ULP, as an earlier rounding might have. */
#ifndef CLR_REPLAY_WORKER_COMPARE_NUDGES_H
#define CLR_REPLAY_WORKER_COMPARE_NUDGES_H

#include "verify/fields.h"

/* Each number moves by one of the steps from `least` to `most`, which are in ULP. */
struct clr_nudge {
    int least, most;
};

/* Returns whether it has changed any. Round numbers stay, since no rounding has made them, and
 * kernels may rely on their exact values. */
bool clr_nudge_numbers(const struct clr_fields *fields, unsigned char *bytes, size_t size,
                       struct clr_nudge nudge, GRand *random);

#endif
