/* Finds out which programs have program-scope variables, which keep values between launches. */
#ifndef CLR_REPLAY_ENGINE_VARIABLES_H
#define CLR_REPLAY_ENGINE_VARIABLES_H

#include "replay/engine/build.h"

/* A driver that states no room for variables may still take them, as PoCL 3.1 does. It then gives
 * their size as 0. */
bool clr_supports_variables(const struct clr_device *device);

/* The build must have succeeded. In doubt, the answer is yes. */
bool clr_has_variables(struct clr_build *build);

/* Whether it could have variables that the driver neither reports nor lets start anew. */
bool clr_program_may_keep_state(const struct clr_device *device, const struct clr_program *program);

/* An executor is done with the build. The device holds it until the next function looks at it,
 * which can take further builds, and which a worker that runs once never calls. */
void clr_note_used_build(struct clr_build *build);

/* Whether any such build has, or may have, variables. The device keeps the others from now on. */
bool clr_device_has_used_variables(struct clr_device *device);

#endif
