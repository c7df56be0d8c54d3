/* Says why a program cannot be built on a device. */
#ifndef CLR_REPLAY_ENGINE_BUILD_FAULTS_H
#define CLR_REPLAY_ENGINE_BUILD_FAULTS_H

#include "replay/engine/device.h"

/* Fails if the device takes no program of this form. */
int clr_check_form(const struct clr_device *device, const struct clr_program *program,
                   struct clr_error *err);
/* The log is empty if the handle is NULL. */
char *clr_build_log(const struct clr_device *device, cl_program handle);

/* Whether the compiler has refused a program for the size of its __constant data. */
bool clr_log_shows_too_many_constants(const char *log);

/* After a failure: sets an error that names what the program uses and the device lacks, and has the
 * log. Returns that log, to free. */
char *clr_explain_build(const struct clr_device *device, const struct clr_program *program,
                        cl_program handle, cl_int status, struct clr_error *err);

#endif
