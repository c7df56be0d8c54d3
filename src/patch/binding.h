/* A patch meets a kernel: which arguments it names there, and which values those take. */
#ifndef CLR_PATCH_BINDING_H
#define CLR_PATCH_BINDING_H

#include "patch/patch.h"

enum clr_role { CLR_ROLE_VALUE, CLR_ROLE_LOCAL, CLR_ROLE_BUFFER, CLR_ROLE_RANGE, CLR_ROLE_MACRO };

struct clr_binding {
    struct clr_patch *patch;
    enum clr_role role;
    size_t item;          /* an argument's index; the local and the global size follow those */
    struct clr_span span; /* what it takes of that: bytes of a value, or dimensions */
    size_t size;          /* of a value */
    struct clr_part part;
    struct clr_value value; /* what a fixed patch gives; a buffer is made when it is first needed */
    size_t sizes[3];        /* the same for a range, with 0 past the last */
    struct clr_number number; /* and for a macro */
    GBytes *contents;         /* for a buffer; NULL means zeros */
    GPtrArray *loaded; /* the buffers that hold those now: the new one, or the program's own */
    struct clr_overwritten *overwritten; /* NULL until it has patched a value */
};

struct clr_bound {
    uint64_t kernel, build; /* its id, and its program's record */
    size_t count;           /* of its arguments */
    GPtrArray *bindings;
    uint64_t *launches; /* the patch's count for its name; NULL if there are no bindings */
};

guint clr_bound_hash(const void *bound);
gboolean clr_bound_equal(const void *one, const void *other);
void clr_bound_free(void *bound);

/* NULL if the patch has not met the kernel. */
const struct clr_bound *clr_find_bound(const struct clr_patch *patch,
                                       const struct clr_kernel *kernel);

/* Makes it, for the kernel's first launch. NULL on failure. */
const struct clr_bound *clr_bind(struct clr_patches *patches, struct clr_patch *patch,
                                 const struct clr_launch *launch, struct clr_error *err);

/* Both change `value`, which holds what the argument was. It is a value or local memory. */
int clr_binding_parse(const struct clr_binding *binding, const char *text, struct clr_value *value,
                      struct clr_error *err);
int clr_binding_compute(const struct clr_binding *binding, const struct clr_input *inputs,
                        const struct clr_value *recorded, struct clr_value *value,
                        struct clr_error *err);

/* Evaluates the formula for a size, of local memory, a buffer or one dimension of a range. */
int clr_binding_compute_size(const struct clr_binding *binding, const struct clr_input *inputs,
                             size_t recorded, size_t *size, struct clr_error *err);

/* Makes `value` hold the binding's size in bytes, which it returns. */
void *clr_binding_bytes(const struct clr_binding *binding, struct clr_value *value);

#endif
