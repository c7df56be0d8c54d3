/* Programs, the functions in them, and the kernel objects that hold arguments for those. */
#ifndef CLR_RECORD_LAYER_KERNELS_H
#define CLR_RECORD_LAYER_KERNELS_H

#include "record/layer/objects.h"

struct program {
    struct object object;
    char *source;               /* NULL unless it was made from one */
    char *options;              /* the program's own, if the layer added to them */
    bool hides_signatures;      /* the driver gives them only because of that */
    bool must_not_ask;          /* for them: the build would fail */
    bool ran_unseen;            /* outside the window */
    struct function *functions; /* of its current build */
    /* See live_programs.h. A link with patched inputs is the patched program itself. */
    cl_program patched, unpatched;
    bool links_patched, needs_plain_build;
};

/* What a value of the form OBJECT or POINTER holds beside its id. */
struct reference {
    void *handle;
    uint64_t offset;
};

struct value {
    enum clr_arg_form form;
    bool stale;      /* the driver has rejected a later one */
    uint64_t number; /* as in struct clr_arg */
    size_t capacity; /* of `large` */
    unsigned char *large;
    union {
        unsigned char small[16]; /* zero past the value's bytes */
        struct reference reference;
    };
};

enum param_role {
    PARAM_UNKNOWN,
    PARAM_OBJECT,
    PARAM_NUMBER, /* of a handle's size */
    PARAM_OTHER,  /* a value, local memory, or a typedef of sampler_t */
};

/* What a trace calls a kernel. Libraries often make a kernel object for each launch, so deltas
 * are taken against the last launch of any object with the same build and name. */
struct function {
    uint64_t id;
    char *name;
    unsigned references;
    cl_uint count;
    enum param_role *roles;
    bool *read_only; /* by its signature */
    struct value *launched;
    struct clr_range range;
    uint64_t frame;         /* of that launch */
    struct clr_arg *delta;  /* room for one */
    _Atomic bool unpatched; /* no live patch can reach it */
    struct function *next;
};

struct kernel {
    struct object object;
    struct function *function;
    bool follows_pointers; /* the program has declared that it reaches more than its arguments */
    bool was_refused;      /* an argument, at any time */
    struct value values[];
};

static inline const unsigned char *value_bytes(const struct value *value)
{
    return value->form == CLR_ARG_BYTES && value->number > sizeof value->small ? value->large
                                                                               : value->small;
}

static inline struct clr_arg value_arg(const struct value *value, cl_uint index)
{
    return (struct clr_arg){index, value->form, value->number, value_bytes(value),
                            value->form == CLR_ARG_POINTER ? value->reference.offset : 0};
}

/* clSetKernelArg, for a value that is not the program's. */
cl_int kernel_set(struct kernel *kernel, cl_uint index, size_t size, const void *bytes);

void value_assign(struct value *value, enum clr_arg_form form, uint64_t number, const void *bytes);
void values_clear(struct value *values, size_t count);
/* A kernel object with the same arguments and no handle. */
struct kernel *kernel_copy_locked(const struct kernel *source);
/* The buffer, image, sampler or allocation that an argument names, if it is still there. */
struct object *value_object(const struct value *value);

/* False if OpenCL has no such range. */
bool range_of(cl_uint dimensions, const size_t *offset, const size_t *global, const size_t *local,
              struct clr_range *range);
/* Fills in a launch that must be committed before the lock is released. */
void take_delta_locked(const struct kernel *kernel, const struct clr_range *range,
                       struct clr_launch_record *launch);

struct program *program_new(void);

/* The function of a new kernel object, with a reference for it; recorded if it is new. */
struct function *function_of(cl_program program, cl_kernel kernel);
void function_release_locked(struct function *function);
void functions_forget_locked(struct program *program);

#endif
