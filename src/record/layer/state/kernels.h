/* Kernel objects and their arguments. A launch records those that differ from the
 * last launch. The arguments have no lock, since OpenCL leaves it to the
 * program to use a kernel object from one thread at a time. */
#ifndef CLR_RECORD_LAYER_STATE_KERNELS_H
#define CLR_RECORD_LAYER_STATE_KERNELS_H

#include "record/layer/state/programs.h"

struct kernel {
    struct object object;
    struct function *function;
    bool follows_pointers; /* the program has declared that it reaches more than its arguments */
    bool was_refused;      /* the driver has rejected one of its arguments, at any time */
    struct value values[];
};

static inline const unsigned char *value_bytes(const struct value *value)
{
    return value->form == CLR_ARG_BYTES && value->number > sizeof value->small ? value->large
                                                                               : value->small;
}

static inline bool same_value(const struct value *one, const struct value *other)
{
    if (one->form != other->form || one->number != other->number)
        return false;
    if (one->form == CLR_ARG_BYTES && one->number > sizeof one->small)
        return memcmp(one->large, other->large, one->number) == 0;
    return memcmp(one->small, other->small, sizeof one->small) == 0;
}

struct clr_arg value_as_arg(const struct value *value, cl_uint index);
void value_assign(struct value *value, enum clr_arg_form form, uint64_t number, const void *bytes);
/* Returns false if the pointer is in no allocation; the value is then CLR_ARG_UNRECORDED. */
bool value_assign_pointer(struct value *value, const void *pointer);
/* Returns the buffer, image, sampler or allocation that a value names, if it is still there. */
struct object *value_object(const struct value *value);

/* Takes over a reference to the function. */
struct kernel *kernel_new(struct function *function);
/* Returns a kernel object with the same arguments and no handle. */
struct kernel *kernel_copy(const struct kernel *source);
/* Returns 0 unless the bytes of `handle`, given for such a parameter, mean an object. */
uint64_t argument_object_id(enum param_role role, const void *handle);
/* Follows a clSetKernelArg that the driver has accepted. */
void kernel_store_argument(struct kernel *kernel, cl_uint index, size_t size, const void *bytes);

/* Whether a clSetKernelArg would leave the argument as it is. A handle may have been released, and
 * given out again. */
static inline bool changes_nothing(const struct kernel *kernel, cl_uint index, size_t size,
                                   const void *bytes)
{
    const struct value *value = &kernel->values[index];

    if (value->stale)
        return false;
    if (!bytes)
        return value->form == CLR_ARG_NO_POINTER && value->number == size;
    /* The commonest sizes are compared without a call. */
    if (value->form == CLR_ARG_BYTES && size == sizeof(cl_int))
        return value->number == size && memcmp(value->small, bytes, sizeof(cl_int)) == 0;
    if (value->form == CLR_ARG_BYTES)
        return value->number == size && memcmp(value_bytes(value), bytes, size) == 0;
    return value->form == CLR_ARG_OBJECT && size == sizeof(void *) &&
           memcmp(&value->reference.handle, bytes, sizeof(void *)) == 0 && value_object(value);
}

/* Gives `take` the id of the kernel's function, and of each object among its arguments. */
void kernel_name_objects(const struct kernel *kernel, void (*take)(uint64_t id));

/* Returns false if OpenCL has no such range. */
bool range_of(cl_uint dimensions, const size_t *offset, const size_t *global, const size_t *local,
              struct clr_range *range);
/* Fills in a launch with only what differs from its function's previous launch in the frame. The
 * record must be stored before the lock is released. */
void take_delta_locked(const struct kernel *kernel, const struct clr_range *range,
                       struct clr_launch_record *launch);

#endif
