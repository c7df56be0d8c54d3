/* Kernel objects and their arguments. Setting one stores nothing: the launch does. */
#include "record/kernels.h"

static void store_large(struct value *value, const void *bytes, size_t size)
{
    if (size > value->capacity) {
        free(value->large);
        value->large = layer_allocate(size);
        value->capacity = size;
    }
    memcpy(value->large, bytes, size);
}

void value_assign(struct value *value, enum clr_arg_form form, uint64_t number, const void *bytes)
{
    value->form = form;
    value->number = number;
    memset(value->small, 0, sizeof value->small);
    if (form != CLR_ARG_BYTES)
        return;
    if (number == sizeof(cl_int)) /* the commonest size, which this copies without a call */
        memcpy(value->small, bytes, sizeof(cl_int));
    else if (number <= sizeof value->small)
        memcpy(value->small, bytes, number);
    else
        store_large(value, bytes, number);
}

void values_clear(struct value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(values[i].large);
}

static void clear_kernel(struct object *object)
{
    struct kernel *kernel = (struct kernel *)object;

    values_clear(kernel->values, kernel->function->count);
    function_release_locked(kernel->function);
}

static struct kernel *new_kernel(struct function *function)
{
    struct kernel *kernel = object_new(
        OBJECT_KERNEL, sizeof *kernel + function->count * sizeof *kernel->values, clear_kernel);

    kernel->function = function;
    return kernel;
}

static void enter_kernel(cl_program program, cl_kernel handle)
{
    object_created(new_kernel(function_of(program, handle)), handle, program,
                   (struct clr_ticket){0}, CL_SUCCESS, NULL);
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel handle = next.clCreateKernel(program, name, &status);

    if (handle)
        enter_kernel(program, handle);
    else
        journal_name_call("clCreateKernel", status);
    if (error)
        *error = status;
    return handle;
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel *handles,
                                         cl_uint *count_out)
{
    cl_uint count = 0;
    cl_int status = next.clCreateKernelsInProgram(program, room, handles, &count);

    if (status != CL_SUCCESS)
        return journal_name_call("clCreateKernelsInProgram", status);
    for (cl_uint i = 0; handles && i < count; i++)
        enter_kernel(program, handles[i]);
    if (count_out)
        *count_out = count;
    return status;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel original, cl_int *error)
{
    cl_kernel handle = next.clCloneKernel(original, error);
    const struct kernel *source;

    journal_lock();
    source = object_find_locked(original, OBJECT_KERNEL);
    if (handle && source) {
        struct kernel *clone = new_kernel(source->function);

        source->function->references++;
        for (cl_uint i = 0; i < source->function->count; i++)
            value_assign(&clone->values[i], source->values[i].form, source->values[i].number,
                         value_bytes(&source->values[i]));
        object_enter_locked(&clone->object, handle, source->object.parent);
    }
    journal_unlock();
    return handle;
}

/* The signature decides whether bytes are a handle: a ulong may equal one. With no signature,
 * bytes that equal a live handle are taken for it. */
static void store_argument(struct value *value, enum param_role role, size_t size,
                           const void *bytes)
{
    void *handle = NULL;
    uint64_t id = 0;

    if (bytes && size == sizeof handle && role != PARAM_NUMBER) {
        memcpy(&handle, bytes, sizeof handle);
        id = role == PARAM_OTHER ? 0 : id_of(handle, OBJECT_MEMORY);
        if (!id)
            id = id_of(handle, OBJECT_SAMPLER);
    }
    if (id)
        value_assign(value, CLR_ARG_OBJECT, id, NULL);
    else if (role == PARAM_OBJECT && handle)
        value_assign(value, CLR_ARG_UNRECORDED, 0, NULL);
    else if (role == PARAM_OBJECT || !bytes)
        value_assign(value, CLR_ARG_NO_POINTER, size, NULL);
    else
        value_assign(value, CLR_ARG_BYTES, size, bytes);
}

static cl_int CL_API_CALL set_argument(cl_kernel handle, cl_uint index, size_t size,
                                       const void *bytes)
{
    cl_int status = next.clSetKernelArg(handle, index, size, bytes);
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);
    uint64_t id = kernel ? kernel->function->id : 0;

    journal_count_set();
    if (status != CL_SUCCESS)
        return journal_end(
            journal_begin(RECORD(BAD_ARGUMENT, bad_argument, id, index, size, !bytes), NULL),
            status);
    /* No lock: OpenCL leaves it to the program to use a kernel object from one thread at a time. */
    if (kernel && index < kernel->function->count)
        store_argument(&kernel->values[index], kernel->function->roles[index], size, bytes);
    return status;
}

static cl_int CL_API_CALL set_svm_argument(cl_kernel handle, cl_uint index, const void *pointer)
{
    cl_int status = next.clSetKernelArgSVMPointer(handle, index, pointer);
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);

    if (status == CL_SUCCESS && kernel && index < kernel->function->count)
        value_assign(&kernel->values[index], CLR_ARG_UNRECORDED, 0, NULL);
    return journal_name_call("clSetKernelArgSVMPointer", status);
}

void hook_kernels(cl_icd_dispatch *table)
{
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    table->clSetKernelArg = set_argument;
    table->clSetKernelArgSVMPointer = set_svm_argument;
}
