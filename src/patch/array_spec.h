/* What a user says of an input or an output: `float`, `float[64,64]`, `[64,-1]`, `bgr[480,640]`. */
#ifndef CLR_PATCH_ARRAY_SPEC_H
#define CLR_PATCH_ARRAY_SPEC_H

#include "graph/shape.h"

/* Each part may be missing. */
struct clr_array_spec {
    struct clr_type type;
    const char *channels;   /* It is one of clr_channel_orders, in the place of a type. */
    struct clr_shape shape; /* It counts elements or pixels. One size may be 0, for the rest. */
};

/* The orders of colours that users can name, up to a NULL. */
extern const char *const clr_channel_orders[];

int clr_array_spec_parse(struct clr_array_spec *spec, const char *text, struct clr_error *err);

/* These take a name that may have a spec after its last colon. The second returns a text to free.
 */
int clr_array_spec_of_name(struct clr_array_spec *spec, const char *name, struct clr_error *err);
char *clr_name_before_spec(const char *name);

/* For a spec with a shape: finds that in numbers, and fails unless it has so many bytes. */
int clr_array_spec_shape(const struct clr_array_spec *spec, struct clr_type type, size_t size,
                         struct clr_shape *shape, struct clr_error *err);

#endif
