/* The host is not in the trace. Once it has seen a patched value, whatever it later uploads or
 * sets may have depended on that value, and the recorded bytes may be wrong for the patch.
 *
 * This follows two marks through memory and outputs: `patched`, on all that a patch can reach,
 * and `fed`, on all that such later input can reach. */
#ifndef CLR_GRAPH_FEEDBACK_H
#define CLR_GRAPH_FEEDBACK_H

#include "graph/op.h"

/* Starts zeroed. */
struct clr_feedback {
    bool seen;
    char cause[256]; /* how the first patched value reached the host */
};

void clr_feedback_follow(struct clr_feedback *feedback, const struct clr_op *op);

/* The host has got this output, and it is or may be other than recorded. */
void clr_feedback_observe(struct clr_feedback *feedback, const struct clr_output *output);

/* Fails if the output is fed. */
int clr_feedback_check(const struct clr_feedback *feedback, const struct clr_output *output,
                       struct clr_error *err);

#endif
