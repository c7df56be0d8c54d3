/* A slot is an argument's value, or a buffer's contents, that depends on a sweep's point. It is one
 * patch applied to a recorded value or to an earlier slot, so the slots of a point can be evaluated
 * in order. */
#ifndef CLR_PATCH_SLOTS_H
#define CLR_PATCH_SLOTS_H

#include "patch/binding.h"

void clr_slot_free(void *slot);

/* Makes `value` stand for itself with the binding applied. `inputs` are its formula's. */
int clr_slot_open(struct clr_patches *patches, const struct clr_binding *binding,
                  const struct clr_input *inputs, const struct clr_value *recorded,
                  struct clr_value *value, struct clr_error *err);

/* Gives the slot for the bytes of each point's file, for a patch that opens its contents. */
int clr_slot_of_contents(struct clr_patches *patches, struct clr_binding *binding, uint16_t *slot,
                         struct clr_error *err);

size_t clr_patches_slot_count(const struct clr_patches *patches);

/* A table of a slot's values has an entry for each: its bytes, or the size_t of local memory. */
size_t clr_patches_slot_size(const struct clr_patches *patches, size_t slot);
bool clr_patches_slot_is_local(const struct clr_patches *patches, size_t slot);

static inline const void *clr_slot_entry(const struct clr_value *value)
{
    return value->kind == CLR_VALUE_LOCAL ? &value->size : clr_value_bytes(value);
}

/* Replaces the value of each slot with that for a point, which has a text for each axis. */
int clr_patches_evaluate(const struct clr_patches *patches, const char *const *texts,
                         struct clr_value *values, struct clr_error *err);

#endif
