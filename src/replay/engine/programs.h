/* The driver's programs, built on first use or ahead of it. They belong to the device, so they
 * serve one executor after another. */
#ifndef CLR_REPLAY_ENGINE_PROGRAMS_H
#define CLR_REPLAY_ENGINE_PROGRAMS_H

#include "replay/engine/build_cache.h"
#include "replay/engine/variables.h"

/* Builds the program, unless that is done and no earlier run has changed its variables. Returns
 * NULL on failure, with the build log in the error. The build is only lent. */
struct clr_build *clr_program_build(struct clr_device *device, struct clr_program *program,
                                    struct clr_error *err);

/* Whether the program is built where the trace builds it. If not, its first launch builds it. */
static inline bool clr_build_is_checked(const struct clr_device *device,
                                        const struct clr_program *program)
{
    return device->checks_builds && !program->on_demand;
}

/* The latest build of the program, which is NULL unless it has succeeded. */
const struct clr_build *clr_program_find_build(const struct clr_device *device,
                                               const struct clr_program *program);

/* The compiler's log, if the latest build of the program has failed; else NULL. */
const char *clr_program_failure_log(const struct clr_device *device,
                                    const struct clr_program *program);

/* Builds it now, for the same program in the next pass over the trace, unless many are waiting. */
int clr_program_build_early(struct clr_device *device, struct clr_program *program,
                            struct clr_error *err);

/* Starts to build it on another thread, among the kept builds. */
void clr_program_build_ahead(struct clr_device *device, struct clr_program *program);

/* Gives a program its `state`, if it has variables, before its launch goes into a graph. That takes
 * a build, which is left out where the text shows that it has none, unless `insist`. */
void clr_program_settle_state(struct clr_device *device, struct clr_program *program, bool insist);

/* Builds the programs of these ops, and says whether one has variables that its text hid. The graph
 * must then be made again, with `insist`. */
bool clr_builds_reveal_state(struct clr_device *device, const GPtrArray *ops);

/* Its next use builds it again, with fresh variables. Its kernels must be made again too. */
void clr_program_reset_state(struct clr_device *device, const struct clr_program *program);

#endif
