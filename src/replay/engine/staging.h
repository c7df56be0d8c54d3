/* The host memory of an executor's uploads and reads. A GPU transfers pinned memory several times
 * as fast as any other, but pinning is slow, so a stream uses the same few blocks again and again.
 */
#ifndef CLR_REPLAY_ENGINE_STAGING_H
#define CLR_REPLAY_ENGINE_STAGING_H

#include "replay/engine/device.h"

/* Set the device, and leave the rest zero. */
struct clr_staging {
    struct clr_device *device;
    GSList *blocks;
    size_t pinned_size, lent_size;
};

/* Returns room that the caller may write, and keep for as long as it likes. */
GBytes *clr_staging_lend(struct clr_staging *staging, size_t size, struct clr_error *err);
void clr_staging_clear(struct clr_staging *staging);

#endif
