/* A patch gives all of its launches one value. This tells the user if they had different ones. */
#ifndef CLR_PATCH_OVERWRITTEN_H
#define CLR_PATCH_OVERWRITTEN_H

#include "patch/binding.h"

/* Takes a launch that the binding patches, as it was recorded. `number` is the N of KERNEL@N. */
void clr_overwritten_add(struct clr_patches *patches, struct clr_binding *binding,
                         const struct clr_launch *recorded, uint64_t number);

/* Call after the last launch. */
void clr_overwritten_note(struct clr_patches *patches);

#endif
