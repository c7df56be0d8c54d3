/* The host ends a worker that passes its limit on resident memory. Where the need is known ahead,
 * the worker refuses the work before it has taken any. */
#ifndef CLR_REPLAY_ENGINE_MEMORY_LIMIT_H
#define CLR_REPLAY_ENGINE_MEMORY_LIMIT_H

#include "replay/engine/device.h"

/* 0 stands for no limit. */
void clr_set_memory_limit(uint64_t bytes);

/* Returns how many bytes of buffers fit the limit. A GPU's own memory does not count against it. */
uint64_t clr_memory_allowed(const struct clr_device *device);

int clr_check_memory_limit(const struct clr_device *device, uint64_t bytes, struct clr_error *err);

#endif
