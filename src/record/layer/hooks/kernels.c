/* Creation of kernel objects, and the setting of their arguments. */
#include "record/layer/hooks/kernels.h"

#include "record/layer/hooks/intercept.h"
#include "record/layer/live/programs.h"
#include "record/layer/state/allocations.h"
#include "record/layer/state/kernels.h"

static void enter_kernel(cl_program program, cl_kernel handle)
{
    object_created(kernel_new(function_of(program, handle)), handle, program, NULL);
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel handle = next.clCreateKernel(patched_program(program), name, &status);

    if (handle)
        enter_kernel(program, handle);
    else
        record_call_name("clCreateKernel", status);
    if (error)
        *error = status;
    return handle;
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel *handles,
                                         cl_uint *count_out)
{
    cl_uint count = 0;
    cl_int status = next.clCreateKernelsInProgram(patched_program(program), room, handles, &count);

    if (status != CL_SUCCESS)
        return record_call_name("clCreateKernelsInProgram", status);
    for (cl_uint i = 0; handles && i < count; i++)
        enter_kernel(program, handles[i]);
    if (count_out)
        *count_out = count;
    return status;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel original, cl_int *error)
{
    cl_kernel handle = next.clCloneKernel(original, error);
    const struct kernel *source = object_find(original, OBJECT_KERNEL);
    struct kernel *copy = handle && source ? kernel_copy(source) : NULL;

    recorder_lock();
    if (copy)
        object_enter_locked(&copy->object, handle, source->object.parent);
    recorder_unlock();
    return handle;
}

static void mark_stale(struct kernel *kernel, cl_uint index)
{
    if (kernel && index < kernel->function->count)
        kernel->was_refused = kernel->values[index].stale = true;
}

/* Only local memory may be NULL with another size than a handle's, but some drivers accept it for a
 * buffer. Returns whether the value counts: with a size of 0, NVIDIA keeps the previous buffer. */
static bool accepts_odd_null(const struct kernel *kernel, cl_uint index, size_t size)
{
    const struct context *context = context_of(&kernel->object);

    if (size && kernel->function->params[index].role != PARAM_OBJECT)
        return true;
    record_now(RECORD(BAD_ARGUMENT, bad_argument, .kernel = kernel->function->id, .index = index,
                      .size = size, .no_pointer = true),
               NULL);
    return size || !context || !context->is_nvidia;
}

cl_int record_refused_argument(struct kernel *kernel, cl_uint index, size_t size, const void *bytes,
                               cl_int status)
{
    struct clr_record *record =
        RECORD(BAD_ARGUMENT, bad_argument, .kernel = kernel ? kernel->function->id : 0,
               .index = index, .size = size, .no_pointer = !bytes);

    mark_stale(kernel, index);
    return record_end(record_begin(record, NULL), status);
}

static cl_int CL_API_CALL set_argument(cl_kernel handle, cl_uint index, size_t size,
                                       const void *bytes)
{
    cl_int status = next.clSetKernelArg(handle, index, size, bytes);
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);

    recorder_count_set();
    if (status != CL_SUCCESS)
        return record_refused_argument(kernel, index, size, bytes, status);
    if (kernel && index < kernel->function->count &&
        (bytes || size == sizeof(cl_mem) || accepts_odd_null(kernel, index, size)))
        kernel_store_argument(kernel, index, size, bytes);
    return status;
}

static void name_system_svm(void)
{
    record_missing("system SVM (memory from malloc, whose size is unknown; use clSVMAlloc)");
}

static cl_int CL_API_CALL set_pointer_argument(cl_kernel handle, cl_uint index, const void *pointer)
{
    cl_int status = forward_for_status();
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);

    recorder_count_set();
    if (status != CL_SUCCESS) {
        mark_stale(kernel, index);
        return record_call_name(intercepted()->name, status);
    }
    if (!kernel || index >= kernel->function->count)
        return status;
    if (!pointer)
        value_assign(&kernel->values[index], CLR_ARG_NO_POINTER, sizeof pointer, NULL);
    else if (!value_assign_pointer(&kernel->values[index], pointer))
        name_system_svm();
    return status;
}

static bool announces_system_svm(cl_kernel_exec_info what, size_t size, const void *value)
{
    const void *const *pointers = value;

    if (what == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
        return size >= sizeof(cl_bool) && *(const cl_bool *)value;
    if (what != CL_KERNEL_EXEC_INFO_SVM_PTRS && what != CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL)
        return false;
    for (size_t i = 0; i < size / sizeof *pointers; i++)
        if (pointers[i] && !pointer_area(pointers[i], 0).memory)
            return true;
    return false;
}

/* A replay lets each kernel reach all allocations, so this needs no record. */
static cl_int CL_API_CALL set_exec_info(cl_kernel handle, cl_kernel_exec_info what, size_t size,
                                        const void *value)
{
    cl_int status = next.clSetKernelExecInfo(handle, what, size, value);
    struct kernel *kernel = object_find(handle, OBJECT_KERNEL);

    if (status != CL_SUCCESS)
        return record_call_name("clSetKernelExecInfo", status);
    if (kernel)
        kernel->follows_pointers = true;
    if (value && announces_system_svm(what, size, value))
        name_system_svm();
    return status;
}

void hook_kernels(cl_icd_dispatch *table)
{
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    table->clSetKernelArg = set_argument;
    table->clSetKernelExecInfo = set_exec_info;
    INTERCEPT(table, clSetKernelArgSVMPointer, set_pointer_argument);
    WRAP_EXTENSION(clSetKernelArgMemPointerINTEL, set_pointer_argument);
}
