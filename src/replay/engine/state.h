/* Finds out which programs have program-scope variables, and lets those start anew. */
#ifndef CLR_REPLAY_ENGINE_STATE_H
#define CLR_REPLAY_ENGINE_STATE_H

#include "replay/engine/device.h"

/* For a program that has been built as `handle`. In doubt, the answer is yes. */
bool clr_has_variables(struct clr_device *device, const struct clr_program *program,
                       cl_program handle);

/* Before a launch goes into a graph: gives its program its `state`, if it has variables. That takes
 * a build, which is left out where the text shows that it has none, unless `insist`. */
void clr_program_settle_state(struct clr_device *device, struct clr_program *program, bool insist);

/* Builds the programs of these ops, and says whether one has variables that its text hid. The graph
 * must then be made again, with `insist`. */
bool clr_builds_reveal_state(struct clr_device *device, const GPtrArray *ops);

/* Whether it could have variables that the driver neither reports nor lets start anew. */
bool clr_program_may_keep_state(const struct clr_device *device, const struct clr_program *program);

/* Its next use builds it again, with fresh variables. Its kernels must drop their handles too. */
void clr_program_reset_state(const struct clr_device *device, struct clr_program *program);

#endif
