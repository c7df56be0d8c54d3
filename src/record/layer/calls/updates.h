/* The value that a trace holds for the updates of a command buffer. */
#ifndef CLR_RECORD_LAYER_CALLS_UPDATES_H
#define CLR_RECORD_LAYER_CALLS_UPDATES_H

#include "trace/codec/updates.h"

/* Returns how many numbers they take, or 0 if a trace cannot hold them: they have exec info, or an
 * argument that is large enough to have padding. */
size_t updates_length(const void *buffer, const struct clr_update *const *updates, size_t count);

void updates_store(uint64_t *items, const struct clr_update *const *updates, size_t count);

#endif
