/* The driver's programs, built on first use or ahead of it. */
#ifndef CLR_REPLAY_ENGINE_PROGRAMS_H
#define CLR_REPLAY_ENGINE_PROGRAMS_H

#include "replay/engine/build.h"

/* From now on, programs with the same text and options are built once. Those with variables
 * of their own are never shared, and get their `state` when they are built, at the latest. */
void clr_device_keep_builds(struct clr_device *device);

/* Builds the program unless that is done. NULL, with the build log in the error, on failure. */
cl_program clr_program_handle(struct clr_device *device, struct clr_program *program,
                              struct clr_error *err);

/* A finished build of a program that only serves to ask the compiler, to release. NULL if it fails.
 */
struct clr_build *clr_program_try(struct clr_device *device, struct clr_program *program);

/* Builds it now, for the same program in the next pass over the trace, unless many are waiting. */
int clr_program_build_early(struct clr_device *device, struct clr_program *program,
                            struct clr_error *err);

/* Starts to build it on another thread, among the kept builds. */
void clr_program_build_ahead(struct clr_device *device, struct clr_program *program);

/* How long the build took; 0 if there was none. */
double clr_program_build_seconds(const struct clr_program *program);

#endif
