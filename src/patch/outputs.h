/* An output as a user names it: `read3`, `last`, `last:float[64,64]`, or a buffer after a
 * launch, as in `blur@3.dst`. */
#ifndef CLR_PATCH_OUTPUTS_H
#define CLR_PATCH_OUTPUTS_H

#include "patch/array_spec.h"
#include "patch/patches.h"

struct clr_output_choice {
    size_t number; /* A buffer's number is past those of the trace. */
    size_t size;   /* It is 0 for a buffer, until that is read. */
    bool recorded;
    struct clr_origin origin;    /* Its program is the catalog's. */
    struct clr_type type;        /* It is not known unless the name or clr_type_output gives it. */
    struct clr_grid grid;        /* For a buffer, whoever reads it sets this before the size. */
    struct clr_array_spec given; /* This is what follows the name's colon. */
    struct clr_shape carried;    /* An input has this shape: see output_file.h. */
    const char *carried_channels;

    /* These are known once the type and the size are. The shape counts numbers, so lanes and
     * channels are its last axis. */
    struct clr_shape shape;
    bool has_rows;        /* It is more than a list of elements. */
    const char *channels; /* It is an order such as "bgr", or NULL if nothing tells. */
};

/* Call before clr_patches_ready: for a buffer, it adds the read. */
int clr_choose_output(struct clr_patches *patches, const char *name,
                      struct clr_output_choice *choice, struct clr_error *err);

/* The same for a name such as `@0-9.v`. The choice is that of the first of those launches. */
int clr_choose_numbered_buffers(struct clr_patches *patches, const char *name,
                                struct clr_output_choice *choice, struct clr_error *err);

/* Call after clr_patches_ready. Fails unless the element type was given or can be found. */
int clr_type_output(struct clr_patches *patches, const char *name, struct clr_output_choice *choice,
                    struct clr_error *err);

/* Sets the size and the shape, and fails unless they fit each other and the type. */
int clr_size_output(const char *name, size_t size, struct clr_output_choice *choice,
                    struct clr_error *err);

/* For where no device is: gives a typedef the meaning that the source shows, if there is one. */
void clr_guess_output_type(struct clr_output_choice *choice);

#endif
