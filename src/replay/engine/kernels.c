#include "replay/engine/kernels.h"

#include "replay/engine/programs.h"
#include "replay/engine/signatures.h"

/* The values keep their objects alive, so the driver cannot hand out a bound handle again, and
 * comparing values is comparing what the driver holds. */
struct bound_kernel {
    const struct clr_kernel *kernel;
    cl_kernel handle;
    GArray *values;
    uint64_t declared;   /* See clr_allocations_declare. */
    uint64_t translated; /* The values were translated for this generation of the allocations. */
    bool launched;
};

static void clear_bound(void *entry)
{
    struct bound_kernel *bound = entry;

    clReleaseKernel(bound->handle);
    g_array_unref(bound->values);
}

static void clear_sampler(void *entry)
{
    g_clear_pointer((cl_sampler *)entry, clReleaseSampler);
}

static void clear_build(void *entry)
{
    struct clr_build *build = *(struct clr_build **)entry;

    clr_note_used_build(build);
    clr_build_release(build);
}

void clr_kernels_init(struct clr_kernels *kernels, struct clr_allocations *allocations)
{
    *kernels = (struct clr_kernels){
        .device = allocations->device,
        .allocations = allocations,
        .bound = clr_object_table_new(CLR_OBJECT_KERNEL, sizeof(struct bound_kernel), clear_bound),
        .samplers = clr_object_table_new(CLR_OBJECT_SAMPLER, sizeof(cl_sampler), clear_sampler),
        .builds = clr_object_table_new(CLR_OBJECT_PROGRAM, sizeof(struct clr_build *), clear_build),
    };
}

void clr_kernels_clear(struct clr_kernels *kernels)
{
    clr_object_table_free(kernels->bound);
    clr_object_table_free(kernels->samplers);
    clr_object_table_free(kernels->builds);
}

static struct clr_value *value_at(const struct bound_kernel *bound, size_t index)
{
    return &g_array_index(bound->values, struct clr_value, index);
}

void clr_kernels_restart(struct clr_kernels *kernels, bool forget_arguments)
{
    for (unsigned i = 0; i < kernels->builds->size; i++) {
        struct clr_build **build = kernels->builds->entries[i];

        if (build && (clr_has_variables(*build) ||
                      clr_program_may_keep_state(kernels->device, (*build)->program)))
            clr_remove_entry_at(kernels->builds, i);
    }
    for (unsigned i = 0; i < kernels->bound->size; i++) {
        const struct bound_kernel *bound = kernels->bound->entries[i];

        for (guint j = 0; bound && forget_arguments && j < bound->values->len; j++)
            clr_value_clear(value_at(bound, j));
        if (bound && !clr_find_entry(kernels->builds, bound->kernel->program))
            clr_remove_entry_at(kernels->bound, i);
    }
}

int clr_kernel_create(struct clr_kernels *kernels, const struct clr_kernel *kernel,
                      struct clr_error *err)
{
    struct clr_device *device = kernels->device;
    struct clr_build *build;
    struct clr_build **used;
    cl_kernel handle;
    cl_int status;

    if (clr_find_entry(kernels->bound, kernel))
        return 0;
    build = clr_program_build(device, kernel->program, err);
    if (!build)
        return -1;
    handle = clCreateKernel(build->handle, kernel->name, &status);
    if (kernel->program->patches && kernel->object.id &&
        clr_check_signature(device, kernel, handle, err) < 0) {
        if (handle)
            clReleaseKernel(handle);
        return -1;
    }
    if (clr_device_check_call(device, "clCreateKernel", status, "to create the kernel", err) < 0)
        return -1;
    *(struct bound_kernel *)clr_entry_of(kernels->bound, kernel) = (struct bound_kernel){
        .kernel = kernel, .handle = handle, .values = clr_values_new(kernel->count)};
    used = clr_entry_of(kernels->builds, kernel->program);
    g_clear_pointer(used, clr_build_release);
    *used = g_rc_box_acquire(build);
    return 0;
}

cl_kernel clr_kernel_handle(const struct clr_kernels *kernels, const struct clr_kernel *kernel)
{
    const struct bound_kernel *bound = clr_find_entry(kernels->bound, kernel);

    return bound ? bound->handle : NULL;
}

static int create_sampler(const struct clr_kernels *kernels, const struct clr_sampler *sampler,
                          struct clr_error *err)
{
    const struct clr_sampler_record *settings = &sampler->settings;
    cl_sampler *handle = clr_entry_of(kernels->samplers, sampler);
    cl_int status = CL_SUCCESS;

    if (!*handle)
        *handle = clCreateSampler(
            clr_device_context(kernels->device), (cl_bool)settings->normalized,
            (cl_addressing_mode)settings->addressing, (cl_filter_mode)settings->filter, &status);
    return clr_device_check_call(kernels->device, "clCreateSampler", status, "a sampler", err);
}

static cl_int set_bytes(cl_kernel kernel, cl_uint index, const struct clr_value *value,
                        struct clr_allocations *allocations)
{
    g_autofree void *copy = NULL;

    if (!allocations->moved->len)
        return clSetKernelArg(kernel, index, value->size, clr_value_bytes(value));
    copy = g_memdup2(clr_value_bytes(value), value->size);
    clr_allocations_translate(allocations, copy, value->size);
    return clSetKernelArg(kernel, index, value->size, copy);
}

static cl_int set_memory(cl_kernel kernel, cl_uint index, const struct clr_value *value,
                         const struct clr_storage *storage)
{
    if (!clr_memory_is_allocation(value->memory))
        return clSetKernelArg(kernel, index, sizeof(cl_mem), &storage->handle);
    return clSetKernelArgSVMPointer(
        kernel, index, storage->pointer ? (char *)storage->pointer + value->offset : NULL);
}

static cl_int set(const struct clr_kernels *kernels, cl_kernel kernel, cl_uint index,
                  const struct clr_value *value)
{
    switch (value->kind) {
    case CLR_VALUE_BYTES:
        return set_bytes(kernel, index, value, kernels->allocations);
    case CLR_VALUE_MEMORY:
        return set_memory(kernel, index, value,
                          clr_storage_of(kernels->allocations->storages, value->memory));
    case CLR_VALUE_SAMPLER:
        return clSetKernelArg(kernel, index, sizeof(cl_sampler),
                              clr_find_entry(kernels->samplers, value->sampler));
    case CLR_VALUE_DEVICE_QUEUE:
        return clSetKernelArg(kernel, index, sizeof(cl_command_queue),
                              &kernels->device->device_queue);
    case CLR_VALUE_LOCAL:
        return clSetKernelArg(kernel, index, value->size, NULL);
    default:
        /* This is the one spelling that every driver takes as null. */
        return clSetKernelArg(kernel, index, sizeof(cl_mem), &(cl_mem){NULL});
    }
}

static int change(const struct clr_kernels *kernels, struct bound_kernel *bound, size_t index,
                  const struct clr_value *value, struct clr_error *err)
{
    struct clr_device *device = kernels->device;
    char action[32];
    cl_int status;

    if (value->kind == CLR_VALUE_SAMPLER && create_sampler(kernels, value->sampler, err) < 0)
        return -1;
    device->progress->set_arg_calls++;
    status = set(kernels, bound->handle, (cl_uint)index, value);
    if (status != CL_SUCCESS) {
        g_snprintf(action, sizeof action, "argument %zu", index);
        return clr_device_check_call(device, "clSetKernelArg", status, action, err);
    }
    clr_value_clear(value_at(bound, index));
    *value_at(bound, index) = clr_value_copy(value);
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

/* Once allocations have come or gone, the same recorded pointer may need another translation. */
static void forget_translations(struct bound_kernel *bound, uint64_t generation)
{
    for (guint i = 0; i < bound->values->len; i++)
        if (value_at(bound, i)->kind == CLR_VALUE_BYTES &&
            value_at(bound, i)->size >= sizeof(void *))
            clr_value_clear(value_at(bound, i));
    bound->translated = generation;
}

cl_kernel clr_kernel_bind(struct clr_kernels *kernels, const struct clr_launch *launch,
                          bool *is_new, struct clr_error *err)
{
    struct clr_allocations *allocations = kernels->allocations;
    struct bound_kernel *bound;

    if (clr_kernel_create(kernels, launch->kernel, err) < 0)
        return NULL;
    bound = clr_find_entry(kernels->bound, launch->kernel);
    *is_new = !bound->launched;
    bound->launched = true;
    if (bound->translated != allocations->generation)
        forget_translations(bound, allocations->generation);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *value = &launch->args[i];

        if (value->kind == CLR_VALUE_UNSET || clr_value_equal(value_at(bound, i), value))
            continue;
        *is_new |= value->kind == CLR_VALUE_LOCAL;
        if ((value->kind == CLR_VALUE_LOCAL &&
             clr_check_local_memory(kernels->device, launch, err) < 0) ||
            change(kernels, bound, i, value, err) < 0)
            return NULL;
    }
    if (launch->address_space &&
        clr_allocations_declare(allocations, bound->handle, &bound->declared, err) < 0)
        return NULL;
    return bound->handle;
}

static bool holds(const struct bound_kernel *bound, const struct clr_memory *memory)
{
    for (guint i = 0; bound && i < bound->values->len; i++)
        if (value_at(bound, i)->kind == CLR_VALUE_MEMORY && value_at(bound, i)->memory == memory)
            return true;
    return false;
}

void clr_kernels_let_go_of(struct clr_kernels *kernels, const struct clr_memory *memory)
{
    for (unsigned i = 0; i < kernels->bound->size; i++)
        if (holds(kernels->bound->entries[i], memory))
            clr_remove_entry_at(kernels->bound, i);
}
