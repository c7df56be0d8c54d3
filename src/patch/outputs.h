/* An output as a user names it: `read3`, `last`, `last:float`, or a buffer after a launch, as in
 * `blur@3.dst`. */
#ifndef CLR_PATCH_OUTPUTS_H
#define CLR_PATCH_OUTPUTS_H

#include "patch/patches.h"

struct clr_output_choice {
    size_t number; /* past those of the trace, for a buffer */
    size_t size;   /* 0 for a buffer, which shows it when it is read */
    bool recorded;
    struct clr_origin origin; /* the catalog's */
    struct clr_type type;     /* not known unless given, or asked for */
};

/* Call before clr_patches_ready: for a buffer, it adds the read. */
int clr_choose_output(struct clr_patches *patches, const char *name,
                      struct clr_output_choice *choice, struct clr_error *err);

/* Call after it. Fails unless the element type was given or can be found. */
int clr_type_output(struct clr_patches *patches, const char *name, struct clr_output_choice *choice,
                    struct clr_error *err);

/* Sets the size, and fails unless that is a whole number of elements. */
int clr_size_output(const char *name, size_t size, struct clr_output_choice *choice,
                    struct clr_error *err);

#endif
