/* A binding is one thing that a patch names in one kernel: an argument, or sizes of its range.
 * One of the program's inputs has a binding too: see uploads.h. */
#ifndef CLR_PATCH_BINDING_H
#define CLR_PATCH_BINDING_H

#include "patch/patch.h"

enum clr_argument_role { CLR_ROLE_NO_ARGUMENT, CLR_ROLE_VALUE, CLR_ROLE_LOCAL, CLR_ROLE_BUFFER };

struct clr_binding {
    struct clr_patch *patch;
    enum clr_argument_role role;
    size_t index;         /* It is the argument's index. */
    struct clr_span span; /* It takes these bytes of a value, or these dimensions of a range. */
    size_t size;          /* It is the size of the whole value, or of a new buffer. */
    struct clr_value_field field;
    struct clr_value value;   /* A fixed patch gives this. A buffer is made when it is needed. */
    size_t sizes[3];          /* A fixed patch gives these to a range. The rest are 0. */
    struct clr_number number; /* A lookup has found this in the kernel's program. */
    GBytes *contents;         /* A new buffer has these, or zeros if it is NULL. */
    struct clr_type contents_type; /* It is not known unless their file has a type. */
    GPtrArray *loaded;      /* These buffers hold them now: the new one, or the program's own. */
    uint16_t contents_slot; /* An input's is 0 until a patch that opens it has made an upload. */
    struct clr_overwritten *overwritten; /* It is NULL until a value has been patched. */
};

/* Adds one to the array, which frees it. */
struct clr_binding *clr_binding_add(GPtrArray *bindings, struct clr_patch *patch);
void clr_binding_free(void *pointer);

struct clr_kernel_bindings {
    uint64_t kernel, build; /* They are the kernel's id and its program's record. */
    size_t argument_count;
    GPtrArray *bindings;
    uint64_t *launches; /* It is the patch's count for the kernel's name, or NULL if none binds. */
};

/* Makes the table for a patch's `kernels`. */
GHashTable *clr_kernel_bindings_table_new(void);

/* Returns NULL if the patch has not been bound to the kernel. */
const struct clr_kernel_bindings *clr_find_bindings(const struct clr_patch *patch,
                                                    const struct clr_kernel *kernel);

/* Binds the patch, if this is the first launch of the kernel. Returns NULL on failure. */
const struct clr_kernel_bindings *clr_bind(struct clr_patches *patches, struct clr_patch *patch,
                                           const struct clr_launch *launch, struct clr_error *err);

/* Both change `value`, which holds what the argument was: a value or local memory. */
int clr_binding_parse(const struct clr_binding *binding, const char *text, struct clr_value *value,
                      struct clr_error *err);
int clr_binding_compute(const struct clr_binding *binding, const struct clr_input *inputs,
                        const struct clr_value *recorded, struct clr_value *value,
                        struct clr_error *err);

/* Evaluates the formula for a size, of local memory, a buffer or one dimension of a range. */
int clr_binding_compute_size(const struct clr_binding *binding, const struct clr_input *inputs,
                             size_t recorded, size_t *size, struct clr_error *err);

/* Copies a fixed patch's field into `value`, and keeps the rest of that. */
void clr_binding_copy_field(const struct clr_binding *binding, struct clr_value *value);

#endif
