/* A slot is an argument's value that depends on a sweep's point. It is one patch applied to a
 * recorded value or to an earlier slot, so the slots of a point can be evaluated in order. */
#ifndef CLR_PATCH_SLOTS_H
#define CLR_PATCH_SLOTS_H

#include "patch/binding.h"

void clr_slot_free(void *slot);

/* Makes `value` stand for itself with the binding applied. `inputs` are its formula's. */
int clr_slot_open(struct clr_patches *patches, const struct clr_binding *binding,
                  const struct clr_input *inputs, const struct clr_value *recorded,
                  struct clr_value *value, struct clr_error *err);

#endif
