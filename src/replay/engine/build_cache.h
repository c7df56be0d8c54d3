/* Builds that a device keeps for later programs with the same code and options. */
#ifndef CLR_REPLAY_ENGINE_BUILD_CACHE_H
#define CLR_REPLAY_ENGINE_BUILD_CACHE_H

#include "replay/engine/build.h"

/* From now on, equal programs are built once. Those with variables of their own are never shared,
 * and get their `state` when they are built, at the latest. */
void clr_device_keep_builds(struct clr_device *device);

bool clr_same_code(const struct clr_program *one, const struct clr_program *other);

/* Returns a build to release, or NULL. It may not have finished. */
struct clr_build *clr_find_kept_build(struct clr_device *device, const struct clr_program *program);

/* These do nothing on a device that keeps no builds. */
void clr_keep_build(struct clr_build *build);
void clr_forget_build(struct clr_build *build);
/* A patch may have the driver read headers from the disk, which can change between requests. */
void clr_forget_builds_that_read_headers(struct clr_device *device);

#endif
