/* An output as a user names it: `read3`, `last`, `last:float`, or a buffer after a launch, as in
 * `blur@3.dst`. */
#ifndef CLR_PATCH_OUTPUTS_H
#define CLR_PATCH_OUTPUTS_H

#include "patch/patches.h"

struct clr_output_choice {
    size_t number; /* A buffer's number is past those of the trace. */
    size_t size;   /* It is 0 for a buffer, until that is read. */
    bool recorded;
    struct clr_origin origin; /* Its program is the catalog's. */
    struct clr_type type;     /* It is not known unless the name or clr_type_output gives it. */
};

/* Call before clr_patches_ready: for a buffer, it adds the read. */
int clr_choose_output(struct clr_patches *patches, const char *name,
                      struct clr_output_choice *choice, struct clr_error *err);

/* Call after clr_patches_ready. Fails unless the element type was given or can be found. */
int clr_type_output(struct clr_patches *patches, const char *name, struct clr_output_choice *choice,
                    struct clr_error *err);

/* Sets the size, and fails unless that is a whole number of elements. */
int clr_size_output(const char *name, size_t size, struct clr_output_choice *choice,
                    struct clr_error *err);

#endif
