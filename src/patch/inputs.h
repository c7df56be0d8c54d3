/* The numbers behind the names in a formula, where no launch gives them. */
#ifndef CLR_PATCH_INPUTS_H
#define CLR_PATCH_INPUTS_H

#include "patch/patch.h"

enum { CLR_MAX_FORMULA_DEPTH = 32 };

/* Whether the outline shows one number as the target's recorded value. It may be NULL. */
bool clr_recorded_number(const struct clr_target *target, const struct clr_outline *outline,
                         struct clr_number *number);

/* Gives a patch's value as a number. The outline has the recorded values, and may be NULL. */
int clr_patch_number(struct clr_patches *patches, const struct clr_patch *patch,
                     const struct clr_outline *outline, struct clr_number *number,
                     struct clr_error *err);

/* Gives the inputs of a patch's formula, which makes values in `rank` dimensions. */
int clr_patch_inputs(struct clr_patches *patches, const struct clr_patch *patch, size_t rank,
                     const struct clr_outline *outline, struct clr_input *inputs,
                     struct clr_error *err);

int clr_fail_unknown_name(struct clr_patches *patches, const char *name, struct clr_error *err);
int clr_fail_circle(struct clr_patches *patches, struct clr_error *err);

#endif
