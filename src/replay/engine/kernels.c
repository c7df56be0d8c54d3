#include "replay/engine/kernels.h"

#include "replay/engine/memory.h"
#include "replay/engine/programs.h"
#include "replay/engine/signatures.h"

/* The values keep their objects alive, so the driver cannot hand out a bound handle again, and
 * comparing values is comparing what the driver holds. */
struct bound_kernel {
    cl_kernel kernel;
    uint64_t declared; /* see clr_allocations_declare */
    bool launched;
    size_t count;
    struct clr_value values[];
};

static void drop_kernel(void *handle)
{
    struct bound_kernel *bound = handle;

    clReleaseKernel(bound->kernel);
    for (size_t i = 0; i < bound->count; i++)
        clr_value_clear(&bound->values[i]);
    g_free(bound);
}

int clr_kernel_create(struct clr_device *device, struct clr_kernel *kernel, struct clr_error *err)
{
    cl_program program = clr_program_handle(device, kernel->program, err);
    struct bound_kernel *bound;
    cl_kernel handle;
    cl_int status;

    if (!program || kernel->object.handle)
        return program ? 0 : -1;
    handle = clCreateKernel(program, kernel->name, &status);
    if (kernel->program->patches && kernel->object.id &&
        clr_check_signature(kernel, handle, err) < 0) {
        if (handle)
            clReleaseKernel(handle);
        return -1;
    }
    if (clr_device_check_call(device, "clCreateKernel", status, "to create the kernel", err) < 0)
        return -1;
    bound = g_malloc0(sizeof *bound + kernel->count * sizeof *bound->values);
    bound->kernel = handle;
    bound->count = kernel->count;
    kernel->object.handle = bound;
    kernel->object.drop = drop_kernel;
    return 0;
}

cl_kernel clr_kernel_handle(const struct clr_kernel *kernel)
{
    return ((const struct bound_kernel *)kernel->object.handle)->kernel;
}

static cl_int set_bytes(cl_kernel kernel, cl_uint index, const struct clr_value *value,
                        struct clr_allocations *allocations)
{
    g_autofree void *copy = NULL;

    if (!allocations->moved->len)
        return clSetKernelArg(kernel, index, value->size, clr_value_bytes(value));
    copy = g_memdup2(clr_value_bytes(value), value->size);
    clr_allocations_translate(allocations, copy, value->size, NULL);
    return clSetKernelArg(kernel, index, value->size, copy);
}

static cl_int set(const struct clr_device *device, cl_kernel kernel, cl_uint index,
                  const struct clr_value *value, struct clr_allocations *allocations)
{
    if (value->kind == CLR_VALUE_MEMORY && clr_memory_is_allocation(value->memory))
        return clSetKernelArgSVMPointer(
            kernel, index,
            value->memory->pointer ? (char *)value->memory->pointer + value->offset : NULL);
    switch (value->kind) {
    case CLR_VALUE_BYTES:
        return set_bytes(kernel, index, value, allocations);
    case CLR_VALUE_DEVICE_QUEUE:
        return clSetKernelArg(kernel, index, sizeof(cl_command_queue), &device->device_queue);
    case CLR_VALUE_LOCAL:
        return clSetKernelArg(kernel, index, value->size, NULL);
    case CLR_VALUE_NULL:
        /* The one spelling that every driver takes as null. */
        return clSetKernelArg(kernel, index, sizeof(cl_mem), &(cl_mem){NULL});
    default:
        return clSetKernelArg(kernel, index, sizeof(cl_mem), &value->object->handle);
    }
}

static int change(struct clr_device *device, struct clr_allocations *allocations,
                  struct bound_kernel *bound, size_t index, const struct clr_value *value,
                  struct clr_error *err)
{
    char action[32];
    cl_int status;

    if (value->kind == CLR_VALUE_SAMPLER && !clr_sampler_handle(device, value->sampler, err))
        return -1;
    device->progress->set_arg_calls++;
    status = set(device, bound->kernel, (cl_uint)index, value, allocations);
    if (status != CL_SUCCESS) {
        g_snprintf(action, sizeof action, "argument %zu", index);
        return clr_device_check_call(device, "clSetKernelArg", status, action, err);
    }
    clr_value_clear(&bound->values[index]);
    bound->values[index] = clr_value_copy(value);
    return 0;
}

/* PoCL aborts on too much local memory. */
int clr_check_local_memory(const struct clr_device *device, const struct clr_launch *launch,
                           struct clr_error *err)
{
    g_autofree char *command = NULL;
    size_t total = 0;

    for (size_t i = 0; i < launch->kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_LOCAL)
            total += launch->args[i].size;
    if (total <= device->local_memory)
        return 0;
    command = clr_progress_describe(device->progress);
    return clr_fail(err, CLR_CANNOT_RUN, "%s needs %zu bytes of local memory; the device has %zu",
                    command, total, (size_t)device->local_memory);
}

cl_kernel clr_kernel_bind(struct clr_device *device, struct clr_allocations *allocations,
                          const struct clr_launch *launch, bool *is_new, struct clr_error *err)
{
    struct clr_kernel *kernel = launch->kernel;
    struct bound_kernel *bound;

    if (!kernel->object.handle && clr_kernel_create(device, kernel, err) < 0)
        return NULL;
    bound = kernel->object.handle;
    *is_new = !bound->launched;
    bound->launched = true;
    for (size_t i = 0; i < kernel->count; i++) {
        const struct clr_value *value = &launch->args[i];

        if (value->kind == CLR_VALUE_UNSET || clr_value_equal(&bound->values[i], value))
            continue;
        *is_new |= value->kind == CLR_VALUE_LOCAL;
        if ((value->kind == CLR_VALUE_LOCAL && clr_check_local_memory(device, launch, err) < 0) ||
            change(device, allocations, bound, i, value, err) < 0)
            return NULL;
    }
    if (launch->address_space &&
        clr_allocations_declare(allocations, bound->kernel, &bound->declared, err) < 0)
        return NULL;
    return bound->kernel;
}

bool clr_kernel_holds(const struct clr_kernel *kernel, const struct clr_memory *memory)
{
    const struct bound_kernel *bound = kernel->object.handle;

    for (size_t i = 0; bound && i < bound->count; i++)
        if (bound->values[i].kind == CLR_VALUE_MEMORY && bound->values[i].memory == memory)
            return true;
    return false;
}
