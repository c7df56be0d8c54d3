/* Gives the programs, and their kernels, that the patches make of the recorded ones. */
#ifndef CLR_PATCH_PROGRAMS_H
#define CLR_PATCH_PROGRAMS_H

#include "patch/patch.h"

/* Both return a new object, the given one if no patch changes it, or NULL on failure. The result
 * lives as long as the patches and the given object. */
struct clr_program *clr_patches_program(struct clr_patches *patches, struct clr_program *program,
                                        struct clr_error *err);
struct clr_kernel *clr_patches_kernel(struct clr_patches *patches, struct clr_kernel *kernel,
                                      struct clr_error *err);

#endif
