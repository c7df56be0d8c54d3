/* Lets the host look at a large stretch of a buffer without a copy, where the device's memory is
 * the host's own. */
#ifndef CLR_REPLAY_ENGINE_VIEWS_H
#define CLR_REPLAY_ENGINE_VIEWS_H

#include "replay/engine/executor.h"

/* Whether a view of what this READ takes would save a large copy. */
bool clr_is_worth_a_view(const struct clr_device *device, const struct clr_transfer *read);

/* Waits for the device, and gives the bytes that the READ would, or NULL. Unref them before any
 * command may write there. They are a copy if no view is worth it. */
GBytes *clr_view(struct clr_executor *executor, const struct clr_transfer *read,
                 struct clr_error *err);

#endif
