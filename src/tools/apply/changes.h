/* Applies a winner's patches to one launch, and tells the layer what comes of that. */
#ifndef CLR_TOOLS_APPLY_CHANGES_H
#define CLR_TOOLS_APPLY_CHANGES_H

#include "graph/op.h"
#include "tools/tuned/winners.h"

/* `is_alone` says that the winner has no other kernel, so that each patch must match this one. A
 * failure may leave some replies sent. */
int clr_send_changes(int socket, const struct clr_winner *winner, bool is_alone,
                     const struct clr_op *launch, struct clr_error *err);

#endif
