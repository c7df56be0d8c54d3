/* A program's source is fixed when it is created, but a patch needs the options of its build. So a
 * patched program is a second one in the driver, to which the layer passes the calls on the first.
 *
 * Binaries always come from the unpatched one: a program may keep them for its later runs. */
#ifndef CLR_RECORD_LAYER_LIVE_PROGRAMS_H
#define CLR_RECORD_LAYER_LIVE_PROGRAMS_H

#include "record/layer/state/programs.h"

/* These return the handle itself unless a patch has changed the program. */
cl_program patched_program(cl_program handle);
cl_program unpatched_program(cl_program handle);

/* Asks about a build, compile or link; for a link, `program` is NULL. If the options have changed,
 * *options gets a text to free. Returns false if the call must fail. */
bool live_patch_program(struct program *program, const struct clr_record *record,
                        cl_context context, cl_device_id device, char **options);

void hook_live_programs(cl_icd_dispatch *table);

#endif
